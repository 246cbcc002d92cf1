"""The GIL, Ctrl-C, forks and copies."""

import multiprocessing
import os
import select
import signal
import subprocess
import sys
import textwrap

import numpy as np
import pytest

from sulearn import SUClassifier

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, or forks")


def run_python(source):
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(source)],
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@on_linux
def test_a_fit_releases_the_gil_and_stops_at_ctrl_c():
    # Left alone, this fit would run for hours. The watcher needs the GIL to see the
    # fit's thread, and sends Ctrl-C once that has worked for a while.
    output = run_python(f"""
        import os, signal, threading, time
        import numpy as np
        from sulearn import SUClassifier

        signal.signal({signal.SIGINT}, signal.default_int_handler)
        X = np.random.default_rng(0).normal(size=(4000, 100))
        model = SUClassifier(
            loss="double-hinge", prior=0.7, lam=np.geomspace(1e-6, 1, 100_000), threads=1
        )

        def watch():
            others = set(os.listdir("/proc/self/task"))
            ready.set()
            while not (fitting := set(os.listdir("/proc/self/task")) - others):
                time.sleep(0.01)
            stat = f"/proc/self/task/{{fitting.pop()}}/stat"
            while int(open(stat).read().split()[13]) < 50:
                time.sleep(0.01)
            os.kill(os.getpid(), signal.SIGINT)

        ready = threading.Event()
        threading.Thread(target=watch, daemon=True).start()
        ready.wait()
        try:
            model.fit(X, pairs=np.arange(4000).reshape(-1, 2))
        except KeyboardInterrupt:
            print("interrupted", hasattr(model, "coef_"))
    """)
    assert output == "interrupted False"


@on_linux
@pytest.mark.parametrize(
    ("call", "stage"),
    [
        (
            "SUClassifier(lam=grid, loss='logistic', prior=0.7).fit(X, pairs=pairs)",
            "cross",
        ),
        ("plan(share=0.7, accuracy=0.9, people=2000, draws=10_000)", "simulating"),
    ],
)
def test_a_long_call_shows_progress_on_a_terminal_until_ctrl_c(call, stage):
    # Left alone, either would run for many minutes.
    source = f"""
        import signal
        import numpy as np
        from sulearn import SUClassifier, _progress, plan

        signal.signal(signal.SIGINT, signal.default_int_handler)
        _progress.DELAY = 0
        X = np.random.default_rng(0).normal(size=(20_000, 50))
        pairs, grid = np.arange(4000).reshape(-1, 2), np.geomspace(1e-6, 1, 100_000)
        {call}
    """
    screen, terminal = os.openpty()
    command = [sys.executable, "-c", textwrap.dedent(source)]
    with subprocess.Popen(command, stderr=terminal) as child:
        os.close(terminal)
        try:
            shown = ""
            while stage not in shown:
                assert select.select([screen], [], [], 120)[0], shown
                shown += os.read(screen, 4096).decode()
            child.send_signal(signal.SIGINT)
            assert child.wait(60) == -signal.SIGINT
        finally:
            child.kill()
            os.close(screen)


@on_linux
def test_contiguous_input_is_not_copied():
    output = run_python("""
        import numpy as np
        from sulearn import SUClassifier

        def peak():
            return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])

        def growth(X):
            open("/proc/self/clear_refs", "w").write("5")
            before = peak()
            y = np.arange(200).reshape(-1, 2)
            # The verdict would run the sampler, which keeps a compact copy of its own.
            model = SUClassifier(loss="squared", prior=0.7, lam=1, threads=1, no_verdict=True)
            model.fit(X, pairs=y).predict(X)
            return (peak() - before) * 1024 / X.nbytes

        X = np.random.default_rng(0).random((100_000, 160))
        X.flags.writeable = False
        growth(X[:500])  # The first fit also pages in the library's code.
        print(growth(X), growth(X[::-1]))
    """)
    contiguous, strided = map(float, output.split())
    assert contiguous < 0.5 and strided > 0.95


def refit(study):
    return SUClassifier().fit(study[0], pairs=study[1]).coef_


@on_linux
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_process_can_fit(study, fitted):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        coef = pool.apply_async(refit, [(study.X, study.pairs)]).get(timeout=120)
    np.testing.assert_array_equal(coef, fitted.coef_)
