"""From a master to a release, and from the installed course to a folder.

generate    nbgrader's own generator, run without touching anything
leaks       the gate: what must not reach students
marks       the gate: whether the points add up, and the solution earns them
trial       find out which tests can run apart from the student's code
kernel      run a notebook as a student would
build       join those steps, and put the outcome in place
copies      `course init` and `course update`
opened      take what has not opened out of the students' files
next_year   copy a course without its class
"""
