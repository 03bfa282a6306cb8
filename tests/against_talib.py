"""Checks every indicator that TA-Lib also has against that library.

usage: python tests/against_talib.py PATH_OF_HOST
"""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import talib

BARS = 3000
# Values have 32 bits and prices are near 100, so a price is good to about 1e-5.
PRICE = 5e-5
PER_CENT = 2e-4
# Sums of volumes reach tens of thousands.
VOLUME = 5e-3
# By this bar nothing is left of a different start.
FADED = 600
# The first bar to compare, by the start of the expression. `obv` waits for a change of the close.
FIRST = dict.fromkeys(["macd", "plus_di", "minus_di", "adx", "adosc", "keltner"], FADED) | {
    "obv": 1
}


def bars() -> list[Any]:
    """Open, high, low, close and volume. Quarter ticks keep ties the same in 32 and 64 bits."""
    dice = np.random.default_rng(1)
    close = 100 + np.round(40 * np.sin(np.arange(BARS) / 50) + dice.normal(0, 8, BARS)) / 4
    opening = np.roll(close, 1) + dice.integers(-2, 3, BARS) / 4
    high = np.maximum(opening, close) + dice.integers(1, 6, BARS) / 4
    low = np.minimum(opening, close) - dice.integers(1, 6, BARS) / 4
    return [opening, high, low, close, dice.integers(1, 1000, BARS).astype(float)]


def cases(o: Any, h: Any, lo: Any, c: Any, v: Any) -> list[tuple[str, Any, float]]:
    """Each expression, with TA-Lib's values and the tolerance."""
    ta: Any = talib
    macd, signal, histogram = ta.MACD(c, 12, 26, 9)
    upper, _, lower = ta.BBANDS(c, 20, 2, 2)
    keltner_upper, _, keltner_lower = ta.KC(h, lo, c, 20, 20, 2)
    aroon_down, aroon_up = ta.AROON(h, lo, 14)
    return [
        ("hl2", ta.MEDPRICE(h, lo), PRICE),
        ("hlc3", ta.TYPPRICE(h, lo, c), PRICE),
        ("ohlc4", ta.AVGPRICE(o, h, lo, c), PRICE),
        ("sma(close, 20)", ta.SMA(c, 20), PRICE),
        ("ema(close, 20)", ta.EMA(c, 20), PRICE),
        ("dema(close, 20)", ta.DEMA(c, 20), PRICE),
        ("tema(close, 20)", ta.TEMA(c, 20), PRICE),
        ("trima(close, 20)", ta.TRIMA(c, 20), PRICE),
        ("trima(close, 21)", ta.TRIMA(c, 21), PRICE),
        ("wma(close, 20)", ta.WMA(c, 20), PRICE),
        ("wma(close, 200)", ta.WMA(c, 200), PRICE),
        ("rma(close, 20)", ta.RMA(c, 20), PRICE),
        ("hma(close, 20)", ta.HMA(c, 20), PRICE),
        ("hma(close, 15)", ta.HMA(c, 15), PRICE),
        ("zlema(close, 20)", ta.ZLEMA(c, 20), PRICE),
        ("zlema(close, 21)", ta.ZLEMA(c, 21), PRICE),
        ("vwma(close, 20)", ta.VWMA(c, v, 20), PRICE),
        ("alma(close, 9, 0.75, 6)", ta.ALMA(c, 9, 6, 0.75), PRICE),
        ("cum(volume)", ta.CUMSUM(v), 0),
        ("efficiency(close, 10)", ta.ER(c, 10), 1e-7),
        ("kama(close, 10)", ta.KAMA(c, 10), PRICE),
        ("sum(close, 20)", ta.SUM(c, 20), 0),
        ("linreg(close, 20)", ta.LINEARREG(c, 20), PRICE),
        ("linreg(close, 200)", ta.LINEARREG(c, 200), PRICE),
        ("slope(close, 20)", ta.LINEARREG_SLOPE(c, 20), 1e-7),
        ("correl(close, volume, 20)", ta.CORREL(c, v, 20), 1e-6),
        ("correl(high, low, 200)", ta.CORREL(h, lo, 200), 1e-6),
        ("highest(high, 20)", ta.MAX(h, 20), 0),
        ("lowest(low, 20)", ta.MIN(lo, 20), 0),
        ("stddev(close, 20)", ta.STDDEV(c, 20), PRICE),
        ("bb_upper(close, 20, 2)", upper, PRICE),
        ("bb_lower(close, 20, 2)", lower, PRICE),
        ("keltner_upper(20, 2)", keltner_upper, PRICE),
        ("keltner_lower(20, 2)", keltner_lower, PRICE),
        ("true_range", ta.TRANGE(h, lo, c), 0),
        ("atr(14)", ta.ATR(h, lo, c, 14), PRICE),
        ("natr(14)", ta.NATR(h, lo, c, 14), PER_CENT),
        ("rsi(close, 14)", ta.RSI(c, 14), PER_CENT),
        ("cmo(close, 14)", ta.CMO(c, 14), PER_CENT),
        ("mom(close, 10)", ta.MOM(c, 10), 0),
        ("roc(close, 10)", ta.ROCP(c, 10), 1e-7),
        ("macd(close, 12, 26)", macd, PRICE),
        ("macd_signal(close, 12, 26, 9)", signal, PRICE),
        ("macd_hist(close, 12, 26, 9)", histogram, PRICE),
        ("ppo(close, 12, 26)", ta.PPO(c, 12, 26, matype=1), PRICE),
        ("trix(close, 15)", ta.TRIX(c, 15), PRICE),
        ("tsi(close, 25, 13)", ta.TSI(c, 25, 13), PER_CENT),
        ("stoch_k(14)", ta.STOCHF(h, lo, c, 14, 1)[0], PER_CENT),
        ("stoch_d(14, 3)", ta.STOCHF(h, lo, c, 14, 3)[1], PER_CENT),
        ("stoch_rsi(close, 14, 10)", ta.STOCHRSI(c, 14, 10, 1)[0], PER_CENT),
        ("willr(14)", ta.WILLR(h, lo, c, 14), PER_CENT),
        ("ultosc(7, 14, 28)", ta.ULTOSC(h, lo, c, 7, 14, 28), PER_CENT),
        # It divides the rounding of `hlc3` by 0.015 of a deviation near 1.
        ("cci(20)", ta.CCI(h, lo, c, 20), 1e-3),
        ("plus_di(14)", ta.PLUS_DI(h, lo, c, 14), PER_CENT),
        ("minus_di(14)", ta.MINUS_DI(h, lo, c, 14), PER_CENT),
        ("adx(14)", ta.ADX(h, lo, c, 14), PER_CENT),
        ("aroon_up(14)", aroon_up, PER_CENT),
        ("aroon_down(14)", aroon_down, PER_CENT),
        ("supertrend(10, 3)", ta.SUPERTREND(h, lo, c, 10, 3)[0], PRICE),
        ("supertrend(7, 1)", ta.SUPERTREND(h, lo, c, 7, 1)[0], PRICE),
        ("sar(0.02, 0.2)", ta.SAR(h, lo, 0.02, 0.2), PRICE),
        ("sar(0.5, 0.25)", ta.SAR(h, lo, 0.5, 0.25), PRICE),
        ("obv", ta.OBV(c, v), 0),
        ("ad", ta.AD(h, lo, c, v), VOLUME),
        ("adosc(3, 10)", ta.ADOSC(h, lo, c, v, 3, 10), VOLUME),
        ("mfi(14)", ta.MFI(h, lo, c, v, 14), PER_CENT),
    ]


def main(host: str, folder: Path) -> int:
    columns = bars()
    data, out = folder / "bars.csv", folder / "out.csv"
    table = np.column_stack([1_704_067_200 + 60 * np.arange(BARS), *columns])
    np.savetxt(data, table, "%.10g", ",", header="time,open,high,low,close,volume", comments="")

    failures = 0
    for expression, expected, tolerance in cases(*columns):
        command = [host, "indicator", expression, "--engine=cpu", f"--data={data}", f"--out={out}"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        found = np.genfromtxt(out, delimiter=",", skip_header=1, usecols=[1])
        first = next((bar for name, bar in FIRST.items() if expression.startswith(name)), 0)
        found, expected = found[first:], expected[first:]
        # Both are empty on the same bars, so this checks the warm-up too.
        agrees = np.allclose(found, expected, rtol=0, atol=tolerance, equal_nan=True)
        error = np.nanmax(np.abs(found - expected))
        print(f"{'ok' if agrees else 'FAILED':6} {expression:32} {error:.1e}")
        failures += not agrees
    return 1 if failures else 0


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(sys.argv[1], Path(scratch)))
