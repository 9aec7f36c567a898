"""The compiled loops and the threads give what plain torch gives in one thread."""

import gc
import os
import signal
import subprocess
import sys

import numpy as np
import pytest
import torch
from torch.testing import assert_close

from treewise.backend import derived, jit, threads
from treewise.backend.matmul import Affine
from treewise.backend.products import linear
from treewise.layers import tape
from treewise.layers.levels import forest
from treewise.layers.lstm import LSTM


@pytest.mark.parametrize("shape", [(0, 3, 5), (1, 1, 1), (5, 7, 64), (13, 40, 65), (200, 9, 130)])
def test_the_packed_product_equals_the_sum_of_terms(shape):
    (rows, inputs, outputs), random = shape, np.random.default_rng(0)
    x, weight, bias = (
        random.standard_normal(size, np.float32)
        for size in ((rows, inputs), (outputs, inputs), outputs)
    )
    found = Affine(weight, bias)(x)[:, :outputs]
    np.testing.assert_allclose(found, (x[:, None] * weight).sum(axis=2) + bias, atol=1e-5)
    assert np.array_equal(Affine(weight, bias)(x[-1:])[:, :outputs], found[-1:])


@pytest.mark.parametrize("dim", [1, 7, 64])
@pytest.mark.parametrize("scale", [0.01, 3, 1000])
def test_the_compiled_lstm_matches_torch_forwards_and_backwards(dim, scale, monkeypatch):
    torch.manual_seed(0)
    random, nodes = np.random.default_rng(0), 150
    parent, depth = np.array([random.integers(-1, k) if k else -1 for k in range(nodes)]), []
    for own in parent:  # some levels are empty, as in composition
        depth.append(0 if own < 0 else depth[own] + random.choice([2, 4]))
    lstm, table = LSTM(5, dim, 2, 0, 0), (torch.randn(9, 5) * scale).requires_grad_()
    reads, weights, results = random.integers(9, size=nodes), torch.randn(nodes, dim), []
    for enabled in (False, True):
        monkeypatch.setattr(tape, "is_compiled", lambda _, enabled=enabled: enabled)
        states = lstm(table, forest(parent, np.array(depth)), reads)
        results.append([states, *torch.autograd.grad(states, [table, *lstm.parameters()], weights)])
    for plain, fused in zip(*results, strict=True):
        assert_close(fused, plain, atol=3e-5 * max(1, scale), rtol=1e-4)


def test_packed_weights_follow_every_kind_of_change_and_go_with_their_tensor():
    weight, x = torch.nn.Parameter(torch.randn(40, 30)), torch.randn(3, 30)
    kept = len(derived._kept)
    for change in (lambda w: w.detach()[7, 3].add_(1), lambda w: w.data.mul_(2), lambda w: None):
        with torch.inference_mode():
            assert_close(linear(x, weight), x @ weight.T, atol=1e-4, rtol=1e-5)
        change(weight)
    del weight
    gc.collect()
    assert len(derived._kept) <= kept


def test_an_interrupt_while_compiling_is_raised_afterwards():
    finished = []

    def compile_for(signature):
        signal.raise_signal(signal.SIGINT)
        finished.append(signature)

    with pytest.raises(KeyboardInterrupt):
        jit._without_interruption(compile_for, "done")
    assert finished == ["done"]


def test_workers_keep_the_order_pass_on_errors_and_leave_the_threads_alone():
    before = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        found = threads.parallel_map(lambda k: (k, torch.get_num_threads()), range(9), 2)
        assert found == [(k, 1) for k in range(9)]
        with pytest.raises(ZeroDivisionError):
            threads.parallel_map(lambda k: 1 / k, range(9), 2)
        assert torch.get_num_threads() == 2
    finally:
        torch.set_num_threads(before)


def test_code_compiled_for_any_processor_has_the_same_tiles_on_all():
    program = "from treewise.backend import matmul; print(matmul.WIDTH)"
    environment = os.environ | {"NUMBA_CPU_NAME": "generic"}
    assert int(subprocess.check_output([sys.executable, "-c", program], env=environment)) == 16


def test_with_no_writable_cache_it_compiles_and_says_so_once():
    program = (
        "from numba.core import caching; caching.CacheImpl._locator_classes = []\n"
        "import numpy as np; from treewise.backend.matmul import Affine\n"
        "print(Affine(np.ones((1, 2), np.float32))(np.ones((1, 2), np.float32))[0, 0])"
    )
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr.count("compiling")) == ("2.0\n", 1)
    assert "NUMBA_CACHE_DIR" in done.stderr


def test_compiling_beforehand_leaves_no_kernel_out():
    program = (
        "import gc, numba; from treewise.compiling import compile_everything\n"
        "compile_everything()\n"
        "found = [o for o in gc.get_objects() if type(o) is numba.core.registry.CPUDispatcher]\n"
        "kernels = [own for own in found if type(own._cache).__module__.startswith('treewise')]\n"
        "print(len(kernels) > 5, {len(own.signatures) for own in kernels})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "True {1}\n"
