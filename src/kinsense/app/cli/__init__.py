"""The command line: one module per command, plus the shared `options` and `output`.

Commands parse options and print results. They import heavy libraries inside the command
function, so that `--help` starts quickly.
"""
