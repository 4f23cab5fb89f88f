"""Python's own errors, each put into a sentence that says what to look for."""

import re

STOPPED = "Your code stopped before it gave a result. Call it yourself to see where."
UNANSWERED = "This is not answered yet. Replace the `raise` line with your code."
NOT_FINITE = "NaN and infinity come from 0/0, log(0), exp of a large number or too long a step."

# Each pattern is looked for in "Kind: message", and the first that is found gives the hint.
EXPLANATIONS = {
    "^NotImplementedError": UNANSWERED,
    "NaN or infinity": NOT_FINITE,
    "'ellipsis'": "Three dots are still in your code. They only mark the place for your answer.",
    "^NameError": (
        "Python does not know this name. Check its spelling and its capitals, and that a cell "
        "which you have run sets or imports it."
    ),
    "^UnboundLocalError": "This name is used before your function has given it a value.",
    r"bitwise_xor|for \^": "`^` is not a power in Python. Write `**`.",
    "converted to Python scalars": (
        "A whole array went where only one number fits. Functions from `math` take one number: "
        "use NumPy's, such as `np.exp`. See section 2 of 00_numpy.ipynb."
    ),
    "truth value of an array": (
        "Python asked a whole array for one yes or no. `if`, `and`, `or`, `min`, `max` and two "
        "comparisons without brackets all do that. Use brackets, `np.where`, `&`, `|`, "
        "`np.maximum` or an array's own `.max`. See sections 3 and 5 of 00_numpy.ipynb."
    ),
    "matmul: |not aligned": (
        "`@` needs the last size on its left to equal the first on its right. Is the order "
        "swapped, or a `.T` missing? See section 4 of 00_numpy.ipynb."
    ),
    "broadcast": (
        "These shapes do not fit entry by entry. Did you mean `@` for `*`, or the other `axis`? "
        "See section 6 of 00_numpy.ipynb."
    ),
    "Cannot cast ufunc": (
        "This array holds whole numbers, and cannot take fractions. Start it from `np.zeros`, or "
        "write 0.0 for 0. See section 7 of 00_numpy.ipynb."
    ),
    "as a data type": "A shape needs brackets of its own: `np.zeros((rows, columns))`.",
    "only integer scalar arrays": (
        "An array stands where an axis or a size belongs. Did you mean `np.maximum` for `np.max`?"
    ),
    "^AxisError": "The array has no such axis. They count from 0. See section 5 of 00_numpy.ipynb.",
    "too many indices|invalid index to scalar": (
        "There are more indices here than the array has axes. Print its shape."
    ),
    "only integers, slices|indices must be|interpreted as an integer": (
        "An index or a count must be a whole number. `/` always gives a float, and `//` does not."
    ),
    "^IndexError": "This index is past the end. Positions count from 0, and -1 is the last.",
    "^KeyError": "The dict has no such key. Check its spelling and its capitals.",
    "NoneType": "Something here is None. Does a function that you call lack its `return`?",
    "not callable": (
        "Round brackets call a function, and this is not one. Is a `*` missing, did you mean "
        "square brackets, or has the name been given to something else?"
    ),
    "multiply sequence|concatenate list|operand.*'list'|'list' object has no": (
        "This is a plain list, which does no arithmetic. Make it an array with `np.array`."
    ),
    "positional argument|keyword argument": (
        "A call and its `def` disagree about the arguments. Compare the two."
    ),
    "values to unpack|cannot unpack": "The names on the left of `=` do not match the values.",
    "^AttributeError": "What stands before the dot has nothing of that name. Check the spelling.",
    "^RecursionError": "The function calls itself for ever. Which case should end it?",
}


def explain(description: str) -> str:
    """The hint for an error that `tutor.describe` has put into words."""
    error = re.sub(" on the line `.*?`(?=:|$)", "", description)
    found = (hint for pattern, hint in EXPLANATIONS.items() if re.search(pattern, error))
    return next(found, STOPPED)
