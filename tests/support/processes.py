def browser_among(processes):
    """The browser's main process, and not a script that started it."""
    for process in processes:
        command = " ".join(process.cmdline())
        if "--remote-debugging-pipe" in command and "--type=" not in command and not command.startswith("/bin/sh"):
            return process
    raise AssertionError("no browser is running")
