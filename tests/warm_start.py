"""Starts Snakemake by forking a process that has done its imports, which are most of a small run.

It draws no figures, which are most of the rest. A command that is run in a process of its own
(see `helpers.cli`) does all that users' do.
"""

import multiprocessing
import os
import sys

from judgeaudit.report import figures

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        *("snakemake.cli", "judgeaudit.workflow.rules", "judgeaudit.report.notebook"),
        # A run imports these only when it comes to them.
        *("snakemake.report", "smart_open", "black", "matplotlib.pyplot", "jsonschema"),
        *("judgeaudit.calls.batch_api.queue", "scipy.special", "scipy.sparse.csgraph"),
    ]
)


def _run(command, environment, folder, log):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    with open(log, "a") as stream:  # noqa: PTH123
        for output in (1, 2):
            os.dup2(stream.fileno(), output)
    figures.charts_of = lambda results: []
    _, _, code, *sys.argv[1:] = command
    exec(code, {})


class Popen:
    """As much of subprocess.Popen as the launcher uses."""

    def __init__(self, command, env, stdout, **_):
        arguments = command, env, os.getcwd(), stdout.name  # noqa: PTH109
        self._process = _FORKS.Process(target=_run, args=arguments)
        self._process.start()
        self.terminate = self._process.terminate

    def poll(self):
        return self._process.exitcode

    returncode = property(poll)
