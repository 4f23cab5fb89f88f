"""Shut a student's process in, on Linux: Landlock for files, and seccomp for all else."""

import errno
import functools
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import helpers
import teaching
from teaching.course.limits import Limits

SYSTEM = """/usr /lib /lib64 /bin /etc/ld.so.cache /etc/localtime /etc/fonts /dev/urandom
    /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu"""
# What computing and working with one's own files needs. Any other system call is refused.
CALLS = """read write readv writev pread64 pwrite64 lseek sendfile copy_file_range close
    close_range dup dup2 dup3 pipe pipe2 flock fsync fdatasync ftruncate stat lstat fstat
    newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 umask brk
    mmap munmap mremap mprotect madvise msync mbind membarrier futex set_robust_list
    set_tid_address rseq arch_prctl rt_sigaction rt_sigprocmask rt_sigreturn rt_sigtimedwait
    sigaltstack restart_syscall alarm setitimer getitimer pause nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit sysinfo uname getrandom
    getcpu getpid getppid gettid getpgrp getuid geteuid getgid getegid getgroups sched_yield
    sched_getaffinity poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    eventfd2 recvfrom sendto getsockname getpeername shutdown wait4 waitid exit exit_group"""
# Landlock does not guard these. They report success and do nothing, so that shutil.copy works.
IGNORED = "chmod fchmod fchmodat fchmodat2 utimensat"
CLONE_THREAD, SOCK_STREAM = 0x10000, 1
HARMLESS_FCNTLS = (0, 1, 2, 3, 4, 1030)  # Duplicate a descriptor, and get or set its flags.
HARMLESS_IOCTLS = (0x5421, 0x5450, 0x5451)  # Non-blocking, and close on exec.


@functools.cache
def obstacle() -> str | None:
    """Why this system cannot confine a process, or None if it can."""
    if sys.platform != "linux":
        return f"confinement needs Linux, and this is {sys.platform}"
    try:
        import py_landlock
        import pyseccomp  # noqa: F401

        py_landlock.get_abi_version()
    except Exception as error:
        return f"confinement needs Landlock (Linux 5.13 or later) and libseccomp: {error}"
    return None


class Walls:
    """Worked out once. `enter` then shuts the calling process in, for good."""

    def __init__(self, limits: Limits):
        from py_landlock import AccessFs, Landlock

        self.limits, self.files = limits, Landlock(strict=False)
        searched = [Path(entry).resolve() for entry in sys.path if entry]
        # An installed `teaching` carries the answers, and a checkout may be on sys.path.
        shut = {Path(path).resolve() for path in (*limits.protected, *teaching.__path__)}
        shut |= {path for path in searched if (path / "nbgrader_config.py").exists()}
        wanted: list[str | Path] = [
            *SYSTEM.split(),
            sys.prefix,
            sys.base_prefix,
            *searched,
            *helpers.__path__,
        ]
        for path in {part for top in wanted for part in _around(Path(top), shut)}:
            access = AccessFs.READ_FILE | AccessFs.EXECUTE
            self.files.add_path_rule(
                path, access=access | AccessFs.READ_DIR if path.is_dir() else access
            )
        for path in searched:  # Importing has to list these, even if they hold a shut folder.
            if path.is_dir() and path not in shut:
                self.files.add_path_rule(path, access=AccessFs.READ_DIR)
        self.files.add_path_rule(os.devnull, access=AccessFs.READ_FILE | AccessFs.WRITE_FILE)

    def enter(self, scratch: str) -> None:
        import resource

        import pyseccomp as seccomp

        for kind, most in [
            (resource.RLIMIT_AS, self.limits.memory_mb << 20),
            (resource.RLIMIT_FSIZE, self.limits.disk_mb << 20),
            (resource.RLIMIT_CPU, int(self.limits.notebook_seconds) + 10),
            (resource.RLIMIT_NOFILE, 64),
            (resource.RLIMIT_CORE, 0),
        ]:
            resource.setrlimit(kind, (most, most))
        self.files.allow_read_write(scratch).apply()
        calls, arg = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM)), seccomp.Arg
        programs = "fork vfork clone execve" if self.limits.allow_programs else ""
        for name in f"{CALLS} {programs}".split():
            calls.add_rule(seccomp.ALLOW, name)
        for name in IGNORED.split():
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1:
                calls.add_rule(seccomp.ERRNO(0), name)
        calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")  # Its flags cannot be checked.
        # Before Linux 6.2, Landlock lets a file that is opened only for reading be truncated.
        opening = [(os.O_TRUNC, 0), (os.O_ACCMODE, os.O_WRONLY), (os.O_ACCMODE, os.O_RDWR)]
        for name, condition in [
            *(("open", arg(1, seccomp.MASKED_EQ, *flags)) for flags in opening),
            *(("openat", arg(2, seccomp.MASKED_EQ, *flags)) for flags in opening),
            ("clone", arg(0, seccomp.MASKED_EQ, CLONE_THREAD, CLONE_THREAD)),
            ("kill", arg(0, seccomp.EQ, os.getpid())),
            ("tgkill", arg(0, seccomp.EQ, os.getpid())),
            ("prlimit64", arg(2, seccomp.EQ, 0)),  # Reading a limit, but not raising it.
            ("socketpair", arg(1, seccomp.MASKED_EQ, 0xF, SOCK_STREAM)),  # For asyncio.
            *(("fcntl", arg(1, seccomp.EQ, command)) for command in HARMLESS_FCNTLS),
            *(("ioctl", arg(1, seccomp.EQ, command)) for command in HARMLESS_IOCTLS),
        ]:
            calls.add_rule(seccomp.ALLOW, name, condition)
        calls.load()


def _around(path: Path, shut: set[Path]) -> Iterator[Path]:
    """Cover `path` except for the shut folders in it. Landlock can only allow, not deny."""
    path = path.resolve()
    if path in shut or not path.exists():
        return
    if not any(folder.is_relative_to(path) for folder in shut):
        yield path
        return
    for child in path.iterdir():
        if not child.is_symlink():
            yield from _around(child, shut)
