"""From the files that were handed in to one notebook. Nothing here runs a student's code.

files       read what was handed in, within limits
recognise   know a notebook, and each of its cells, from the editions that were released
rebuild     put the student's cells into today's master
pictures    attach the pictures that a cell refers to
extras      the other files, in which there may be work too
work        join those steps, and say what a marker of each question is shown
markup      Markdown as safe HTML
view        the notebook that Formgrader shows
"""
