"""Why an answer is wrong. A check comes here only once it has failed.

Most causes are found by trying the answer on a simpler case, in which one part of it stands alone.
"""

Cause = tuple[str, str]  # What was seen, and the hint.
