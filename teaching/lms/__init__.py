"""From an LMS's files to submitted/, and from final marks to the files that it takes back.

model                     what every LMS's files are read into
moodle, canvas, roster    one kind of sheet and download each, with the same four functions
formats                   which of those a file is
names                     when two spellings are exactly the same name
people                    who is who, for the whole term
seating                   which work belongs to which row of the sheet
transfer                  move work to another student, with its marks
intake, unpack, undo      bring a download in, or take it back
answers                   the instructor's word on whose a file is
deadlines                 how late each submission is
exchange                  collect from nbgrader's exchange
upload                    which marks may be written, and what became of earlier ones
"""
