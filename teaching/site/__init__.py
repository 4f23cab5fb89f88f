"""The students' web site: a folder that any static host can serve.

publish    put the parts together, pass the gate, and replace the last site
pages      the front page, a page and slides for each lecture, and the search index
lecture    one notebook as HTML, through nbconvert
lite       JupyterLite, with the notebooks and `helpers` in it
pyodide    Python for the browser, from its makers or from a folder
"""
