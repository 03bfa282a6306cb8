"""Series pass to and from other libraries with no copy: NumPy on the CPU, and others on a GPU."""

import gc
import re
import weakref
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import warpsweep as ws
from common import CROSS, assert_same, open_gpu

BARS = 5_000
AVERAGES = {"range": {"n": (10, 50, 10)}}
# Clock cycles: about half a second, and far longer than a call of the engine.
SLOW = 10**9


def numpy_library():
    return SimpleNamespace(
        engine=ws.Engine("cpu"),
        share=np.from_dlpack,
        new=np.array,
        host=np.array,
        address=lambda array: array.ctypes.data,
    )


def torch_library():
    engine, torch = open_gpu(), pytest.importorskip("torch")
    side = torch.cuda.Stream()
    return SimpleNamespace(
        engine=engine,
        share=torch.from_dlpack,
        new=lambda values: torch.tensor(values, device="cuda"),
        host=lambda array: array.cpu().numpy(),
        address=lambda array: array.data_ptr(),
        side=lambda: torch.cuda.stream(side),
        stall=lambda: torch.cuda._sleep(SLOW),
        is_busy=lambda: not side.query(),
        wait=torch.cuda.synchronize,
    )


def cupy_library():
    engine, cupy = open_gpu(), pytest.importorskip("cupy")
    side = cupy.cuda.Stream(non_blocking=True)
    source = """extern "C" __global__ void stall(long long cycles) {
        for (long long start = clock64(); clock64() - start < cycles;) {}
    }"""
    stall = cupy.RawKernel(source, "stall")
    return SimpleNamespace(
        engine=engine,
        share=cupy.from_dlpack,
        new=cupy.array,
        host=cupy.asnumpy,
        address=lambda array: array.data.ptr,
        side=lambda: side,
        stall=lambda: stall((1,), (1,), (np.int64(SLOW),)),
        is_busy=lambda: not side.done,
        wait=cupy.cuda.runtime.deviceSynchronize,
    )


LIBRARIES = {"numpy": numpy_library, "gpu_torch": torch_library, "gpu_cupy": cupy_library}
on_a_gpu = pytest.mark.parametrize("library", ["gpu_torch", "gpu_cupy"], indirect=True)


@pytest.fixture(params=LIBRARIES)
def library(request):
    return LIBRARIES[request.param]()


def averages(engine, expression="sma(close, n)", **more):
    return ws.indicator(expression, BARS, engine=engine, to_device=True, **AVERAGES, **more)


def on_the_cpu(expression, **more):
    return ws.indicator(expression, BARS, engine="cpu", **AVERAGES, **more).to_numpy().T


def moved(engine):
    return engine.usage()["uploaded_bytes"], engine.usage()["downloaded_bytes"]


def test_a_round_trip_copies_nothing(library):
    series = averages(library.engine)
    before = moved(library.engine)
    array = library.share(series)
    back = ws.from_dlpack(array, first_valid=series.first_valid, engine=library.engine)
    assert library.address(library.share(back)) == library.address(array)
    assert library.address(library.share(series[2])) == library.address(array[2])
    strength = ws.indicator("rsi(x, 14)", inputs={"x": back}, to_device=True)
    assert moved(library.engine) == before
    assert (tuple(array.shape), series.first_valid) == ((5, BARS), [9, 19, 29, 39, 49])
    np.testing.assert_array_equal(library.host(array)[:, 49:], on_the_cpu("sma(close, n)")[:, 49:])
    np.testing.assert_array_equal(strength.to_numpy(), on_the_cpu("rsi(sma(close, n), 14)"))


def test_writes_are_seen_both_ways(library):
    series = averages(library.engine, from_=20)
    assert series.first_valid == [0, 0, 9, 19, 29]
    library.share(series)[1, 70] = -3
    assert series.to_numpy()[1, 70] == -3
    array = library.new(np.float32([1, 2, 3]))
    shared = ws.from_dlpack(array)
    array[2] = 9
    assert ws.indicator("cum(x)", inputs={"x": shared}).iloc[:, 0].tolist() == [1, 3, 12]


def test_shared_memory_outlives_its_maker(library):
    array = library.share(averages(library.engine))
    shared = ws.from_dlpack(library.new(np.float32([1, 2, 3])))
    gc.collect()
    reusers = [averages(library.engine, "-sma(close, n)"), library.new(np.float32([7, 7, 7]))]
    np.testing.assert_array_equal(library.host(array)[:, 49:], on_the_cpu("sma(close, n)")[:, 49:])
    assert shared.to_numpy().tolist() == [1, 2, 3]
    del array, reusers
    gc.collect()
    library.engine.release()
    assert library.engine.usage()["allocated_bytes"] == 0


def test_an_array_feeds_a_strategy_and_its_nans_are_its_warm_up(library):
    market = ws.load(BARS, engine=library.engine)
    signal = library.new(ws.indicator("rsi(close, 14)", market).to_numpy()[:, 0].copy())
    rules = "param low_mark = 30 in [20, 40] step 5\nbuy when {0} < low_mark\nsell when {0} > 60"
    bound = market.with_input("x", signal)
    assert ws.run("input x\n" + rules.format("x"), bound).warmup == 14
    expected = ws.sweep(rules.format("rsi(close, 14)"), BARS, engine="cpu")
    assert_same(ws.sweep("input x\n" + rules.format("x"), bound), expected)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda new: new(np.ones(4)), "expected an array of float32"),
        (lambda new: new(np.ones((4, 3), np.float32)).T, "make the array contiguous"),
        (lambda new: new(np.ones(8, np.float32))[::2], "make the array contiguous"),
        (lambda new: new(np.ones((2, 2, 2), np.float32)), "found [2, 2, 2]"),
        (lambda new: new(np.ones(1, np.float32)), "2 to 100,000,000 bars, found 1"),
        (lambda new: new(np.float32([[1, 1, 1], [1, np.nan, 2]])), "row 1, bar 1: expected a fin"),
        (lambda new: new(np.float32([np.nan, 1, np.inf])), "row 0, bar 2: expected a finite"),
    ],
)
def test_an_array_that_would_be_misread_is_refused(library, make, message):
    with pytest.raises(ws.InputError, match=re.escape(message)):
        ws.from_dlpack(make(library.new))


def test_a_borrowed_array_is_held_and_let_go():
    array = np.ones(9, np.float32)
    array.flags.writeable = False
    series, watch = ws.from_dlpack(array), weakref.ref(array)
    del array
    assert watch() is not None and not np.from_dlpack(series).flags.writeable
    del series
    assert watch() is None


def test_an_old_producer_and_consumer_get_the_old_capsule():
    class Old:
        shape = (5, BARS)
        series = averages("cpu")
        __dlpack_device__ = series.__dlpack_device__

        def __dlpack__(self, stream=None):
            return self.series.__dlpack__(stream=stream)

    back = ws.from_dlpack(Old(), first_valid=Old.series.first_valid)
    np.testing.assert_array_equal(back.to_numpy(), on_the_cpu("sma(close, n)"))
    assert np.shares_memory(np.from_dlpack(Old()), np.from_dlpack(Old.series))


def test_inputs_must_line_up(market, frame):
    close = frame["close"]
    found = ws.indicator("sma(x, 3)", inputs={"x": close})
    assert_same(
        found.iloc[:, 0].rename("x"), ws.indicator("sma(close, 3)", market).iloc[:, 0].rename("x")
    )
    for call, message in [
        (lambda: market.with_input("x", close[::-1]), "other times than the bars"),
        (lambda: market.with_input("x", np.ones(9)), "on the bars 0..3000, found 0..9"),
        (lambda: market.with_input("x", np.ones((2, 3_000))), "as in series[0]"),
        (lambda: market.with_input("x", ["a"]), "inputs['x']: expected an array of real numbers"),
        (lambda: ws.indicator("a - b", inputs={"a": close, "b": close[::-1]}), "in their index"),
        (lambda: ws.from_dlpack(np.float32([1, 2]), first_valid=3), "from 0 to 2"),
        (lambda: ws.upload(pd.DataFrame(np.ones((9, 2)))), "found a frame"),
    ]:
        with pytest.raises(ws.InputError, match=re.escape(message)):
            call()


@on_a_gpu
def test_the_engine_waits_for_a_slow_producer(library):
    array = library.new(np.zeros(BARS, np.float32))
    shared = ws.from_dlpack(array, first_valid=0, engine=library.engine)
    ways = [lambda: shared, lambda: ws.from_dlpack(array, first_valid=0, engine=library.engine)]
    # The first pass compiles and allocates, which would hide a race by waiting for the device.
    for count, way in enumerate(ways * 2, 1):
        library.wait()
        with library.side():
            library.stall()
            array += 1
            assert count < 3 or library.is_busy()
            found = ws.indicator("x * 2", inputs={"x": way()})
        assert set(found.iloc[:, 0]) == {2 * count}


@on_a_gpu
def test_memory_is_not_reused_under_a_slow_consumer(library):
    market, copy = ws.load(BARS, engine=library.engine), library.new(np.zeros((5, BARS), "f"))
    for is_warm in (False, True):
        library.wait()
        with library.side():
            array = library.share(ws.indicator("sma(close, n)", market, to_device=True, **AVERAGES))
            library.stall()
            copy[...] = array
            assert not is_warm or library.is_busy()
            del array
        reusers = [ws.upload(np.full((5, BARS), -1), engine=library.engine) for _ in range(3)]
        library.wait()
        np.testing.assert_array_equal(
            library.host(copy)[:, 49:], on_the_cpu("sma(close, n)")[:, 49:]
        )
        del reusers


@on_a_gpu
def test_an_array_on_a_gpu_is_an_input_as_it_is_but_not_for_the_cpu(library):
    array = library.new(np.float32([np.nan, 1, 2]))
    assert ws.indicator("cum(x)", inputs={"x": array}).iloc[1:, 0].tolist() == [1, 3]
    with pytest.raises(ws.InputError, match="is on GPU 0, and the engine on the CPU"):
        ws.indicator("cum(x)", inputs={"x": array}, engine="cpu")


@pytest.mark.parametrize(
    "call",
    [
        lambda bars: ws.run(CROSS, bars),
        lambda bars: ws.sweep("two_sided", bars, random=10_000, seed=7),
        lambda bars: ws.sweep(CROSS, bars, by="plateau", folds=3),
        lambda bars: ws.walkforward(CROSS, bars),
        lambda bars: ws.permute(CROSS, bars, shuffles=5),
    ],
)
def test_a_gpu_gives_the_cpus_bits(call):
    found = call(ws.load(20_000, engine=open_gpu()))
    assert found.engine == "gpu"
    assert_same(found, call(ws.load(20_000, engine="cpu")))
