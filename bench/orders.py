"""Sales with many locks: segments on a real Redis, and products in virtual time."""
from measure import flashlock, heading, median_of, show


def sell_out_ms(segments: int) -> float:
    sale = flashlock("run --lock queue --stock 1000 --buyers 100 --purchases 11 --work 10ms "
                     f"--ttl 10s --segments {segments}")
    return float(sale.report["totals"]["last_order_ms"])


def seconds_with(products: int) -> float:
    return median_of(3, lambda: flashlock(
        f"run --engine virtual --seed 1 --buyers 100000 --products {products}").seconds)


def orders() -> None:
    heading("Many locks")
    show("1,000 items sell out faster over 10 segments", sell_out_ms(1) / sell_out_ms(10), "x",
         at_least=8)
    many = seconds_with(10000)
    show("100,000 virtual buyers over 10,000 products", many, "s", at_most=2)
    show("  over the time with 1,000 products", many / seconds_with(1000), "x", at_most=2)
    show("  100,000 products, over that time", seconds_with(100000) / many, "x", at_most=2)
