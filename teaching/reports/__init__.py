"""The pages that people read: feedback, the class report with its copies, and the term's table."""
