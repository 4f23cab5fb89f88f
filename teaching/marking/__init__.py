"""The page on which a question is marked across the class.

questions    what is asked, with its marking guide
rubric       the items that a question starts with, and those that are kept for next year
answers      what a marker is shown of one student's work
order        similar answers, one after another
marks        read and write marks, in nbgrader's tables
changes      what a marker can do, and undo
piles        the answers to one question, with identical ones together
desk         what the page asks for
replies      what it is told
waiting      whatever else keeps a mark from being final
pdf          a PDF's pages as pictures
server       the web server, and its guards
"""
