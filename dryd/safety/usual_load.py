"""The heat that may go missing in a healthy run: to the product, low mains and the model's errors.

It is learnt while the air is at its setpoint, and only up to a bound, so that a fault which creeps
in is not learnt as normal. Just after the operator has loaded the dryer, far more is believed.
"""

from dataclasses import dataclass

from dryd.safety.heat_balance import HeatBalance

# Each is heat, as the steady drop of the air that it would cause, plus a share of the dryer's loss.
SUDDEN_C, SUDDEN_SHARE = 6.0, 0.35  # a wet load and low mains, at once
LEAST_SUDDEN_C = 12.0
PRODUCT_C, PRODUCT_SHARE = 15.0, 1.5  # a fresh batch
EXCESS_C, EXCESS_SHARE = 17.0, 0.45  # more than a batch explains, so an alarm
MOST_C, MOST_SHARE = 22.0, 0.8

WEAK_HEATER = 0.45  # of any heat beyond the usual: a model's gain too high, on low mains
LEAST_WEAK = 0.15
LEARNING_S = 90.0
SHORTEST_LOADING_S, LONGEST_LOADING_S = 60.0, 1200.0
FRESH_S = 180.0
ALL_BUT = 0.85  # of the heat: so much never goes missing from air that is still under its setpoint


@dataclass
class UsualLoad:
    load: float = 0.0  # as a `Plant` has it
    heat: float = 0.0  # what was arriving while that was learnt
    product: float = 0.0  # the batch's share of it, over the empty dryer's loss
    loading_s: float | None = None  # since the batch went in, until the air is back

    def excess(self, balance: HeatBalance) -> float:
        """The heat that is missing beyond the usual."""
        return (balance.seen.load - self.load) * balance.seen.chamber.film

    def sudden(self, balance: HeatBalance) -> float:
        """The most excess that needs no explanation."""
        rise_c = balance.reading_c - balance.model.ambient_c
        return max(SUDDEN_C + SUDDEN_SHARE * rise_c, LEAST_SUDDEN_C) / balance.here.gain_c

    def unproven(self, balance: HeatBalance) -> float:
        """Further excess that the model's own errors could cause just now."""
        # Of heat that has been tried, no more than the usual load can have been lost on the way.
        tried = self.heat > 0.5 * balance.holding(balance.reading_c) > 0
        weak = min(max(self.load / self.heat, LEAST_WEAK), WEAK_HEATER) if tried else WEAK_HEATER
        return weak * max(balance.heat - self.heat, 0.0) + balance.less

    def swallowed(self, balance: HeatBalance) -> bool:
        """Whether next to none of the heat arrives. Whatever was learnt, that is no load."""
        least = LEAST_SUDDEN_C / balance.here.gain_c
        return (
            not self.fresh and balance.missing > max(ALL_BUT * balance.heat, least) + balance.less
        )

    def lasting(self, balance: HeatBalance, setpoint_c: float) -> float:
        """The load that would be left if a door were shut now."""
        return min(balance.seen.load, max(self.load, self._believed(balance, setpoint_c)))

    def excessive(self, balance: HeatBalance, setpoint_c: float) -> bool:
        return self.load > _load(balance, setpoint_c, EXCESS_C, EXCESS_SHARE + self.product)

    def follow_loading(self, just_loaded: bool, arrived: bool, step_s: float) -> None:
        if just_loaded:
            self.loading_s = 0.0
        elif self.loading_s is not None:
            self.loading_s += step_s
            if self.loading_s > (SHORTEST_LOADING_S if arrived else LONGEST_LOADING_S):
                self.loading_s = None

    @property
    def fresh(self) -> bool:
        return self.loading_s is not None and self.loading_s <= FRESH_S

    def accept(self, balance: HeatBalance, setpoint_c: float) -> None:
        """The probe has proved itself, so if a batch has just gone in, the load is that."""
        if self.loading_s is not None:
            self.load = min(balance.seen.load, self._believed(balance, setpoint_c))
            self.heat = balance.heat
            loss = balance.holding(balance.reading_c) + LEAST_SUDDEN_C / balance.here.gain_c
            self.product = min(
                max(self.load * balance.seen.chamber.film / loss, 0.0), PRODUCT_SHARE
            )

    def learn(self, balance: HeatBalance, setpoint_c: float, step_s: float) -> None:
        share = min(step_s / LEARNING_S, 1.0)
        most = _load(balance, setpoint_c, MOST_C, MOST_SHARE + self.product)
        self.load += share * (min(balance.seen.load, most) - self.load)
        self.heat += share * (balance.heat - self.heat)

    def _believed(self, balance: HeatBalance, setpoint_c: float) -> float:
        loading = self.loading_s is not None
        return _load(balance, setpoint_c, PRODUCT_C, PRODUCT_SHARE) if loading else self.load


def _load(balance: HeatBalance, setpoint_c: float, drop_c: float, share: float) -> float:
    heat = drop_c / balance.here.gain_c + share * balance.holding(setpoint_c)
    return heat / balance.seen.chamber.film
