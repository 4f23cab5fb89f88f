"""From a master to a release, and from the installed course to a folder."""
