import math
from math import degrees, radians

import numpy as np
import pytest
from pytest import approx

from ackermann_kinematics.core import Settings
from ackermann_kinematics.sim import scenarios
from ackermann_kinematics.sim.car import Car
from ackermann_kinematics.sim.tyres import MagicFormula, slip_angle
from support.cars import ARC_END, CAR, REFERENCE, D

STEPS = [0.001, 0.0025, 0.007, 0.02]


def held(model, seconds, speed, steering, step=0.01, handbrake=False, car=REFERENCE, **values):
    car = Car(Settings(car, tyre_model=model, **values))
    car.servo, car.tyres.speed = steering, speed
    for _ in range(round(seconds / step)):
        car.step(step, speed, steering, handbrake)
    return car


def test_slip_angle():
    assert degrees(slip_angle(25, -2.187)) == approx(5, abs=1e-3)
    assert degrees(slip_angle(30 / 3.6, -4.811)) == approx(30, abs=2e-3)
    assert slip_angle(0, 0) == 0
    assert slip_angle(0.5, -0.05) == slip_angle(-0.5, -0.05) == approx(math.atan(0.1), rel=0.01)


def test_kinematic_is_the_exact_arc():
    assert held('kinematic', 2, 1, D, car=CAR).pose == approx(ARC_END, abs=1e-6)


@pytest.mark.parametrize('step', STEPS)
@pytest.mark.parametrize(
    ('handbrake', 'yaw_rate', 'slip'), [(True, 2.45, 28.03), (False, 1.45, 6.56)]
)
def test_a_slide_settles(step, handbrake, yaw_rate, slip):
    car = held('grip', 4, 25, 0.6, step, handbrake)
    assert car.yaw_rate == approx(yaw_rate)
    assert degrees(car.slip_angle) == approx(slip, abs=0.2)


def test_the_slide_meter_counts_slides_and_not_twitches():
    car = held('grip', 4, 25, 0.6, handbrake=True)
    before = car.slide
    car.step(1, 25, 0.6, True)
    assert car.slide - before == approx((radians(28.03) - 0.3) * 25, rel=0.01)
    twitchy = Car(Settings(REFERENCE, tyre_model='grip'))
    for step in range(400):
        twitchy.step(0.01, 25, 0.6 if step // 5 % 2 else -0.6, True)
    assert twitchy.slide == 0


@pytest.mark.parametrize('axle', ['front', 'rear'])
def test_tyres_peak_between_6_and_10_degrees(axle):
    tyre, angles = MagicFormula(Settings(CAR)[f'sim.{axle}_peak_slip']), np.arange(0, 30, 0.1)
    forces = [tyre(radians(angle)) for angle in angles]
    assert 6 <= angles[np.argmax(forces)] <= 10
    assert max(forces) == approx(1)


@pytest.mark.parametrize('speed', [0.3, -0.3])
def test_pacejka_is_kinematic_when_parking(speed):
    assert held('pacejka', 10, speed, 0.4).pose == approx(
        held('kinematic', 10, speed, 0.4).pose, abs=0.01
    )


def test_pacejka_understeers_oversteers_and_breaks_away():
    neutral = 12 * math.tan(0.05) / 2
    swapped = {'sim.front_peak_slip': radians(6.5), 'sim.rear_peak_slip': radians(9.5)}
    assert held('pacejka', 5, 12, 0.05).yaw_rate < 0.97 * neutral
    assert held('pacejka', 5, 12, 0.05, **swapped).yaw_rate > 1.03 * neutral
    assert held('pacejka', 3, 15, 0.2, **swapped).slide > 1


@pytest.mark.parametrize('step', STEPS)
def test_pacejka_does_not_depend_on_the_step(step):
    assert held('pacejka', 2.8, 12, 0.1, step).pose == approx(
        held('pacejka', 2.8, 12, 0.1).pose, abs=0.02
    )


@pytest.mark.parametrize('name', ['skid-pad', 'slalom', 'handbrake-drift', 'braking-in-turn'])
@pytest.mark.parametrize(
    'size', [REFERENCE, {'wheelbase': 0.26, 'track_width': 0.2, 'wheel_radius': 0.03}]
)
def test_forces_never_leave_the_friction_circle(name, size):
    settings = Settings(size | {'tyre_model': 'pacejka', 'sim.friction': 0.7, 'sim.rate': 1000})
    hardest = yaw_rate = 0
    for _, car in scenarios.drive(settings, scenarios.legs(name, settings)):
        assert max(map(abs, car.tyres.grip_used)) <= 1 + 1e-12
        turning = 1j * (car.yaw_rate - yaw_rate) * 1000 - car.yaw_rate**2
        hardest = max(hardest, abs(car.acceleration + turning * size['wheelbase'] / 2))
        yaw_rate = car.yaw_rate
    assert 0.35 * 9.81 < hardest <= 1.02 * 0.7 * 9.81
    assert abs(car.tyres.speed) < 0.05


@pytest.mark.parametrize(('speed', 'steering'), [(3, 0.15), (10, 0.04), (20, 0.012), (30, 0.005)])
def test_steady_cornering_agrees_with_commonroad(speed, steering):
    dynamics = pytest.importorskip('vehiclemodels.vehicle_dynamics_st').vehicle_dynamics_st
    from scipy.integrate import odeint
    from vehiclemodels.parameters_vehicle2 import parameters_vehicle2

    theirs = parameters_vehicle2()
    start = [0, 0, steering, speed, 0, 0, 0]
    *_, yaw_rate, sideslip = odeint(lambda x, _: dynamics(x, [0, 0], theirs), start, [0, 8])[-1]
    # Both axles get their cornering stiffness for each unit of load.
    peak = 0.1 * MagicFormula(0.1).slope * theirs.tire.p_dy1 / -theirs.tire.p_ky1
    ours = {
        'wheelbase': theirs.a + theirs.b, 'sim.front_load': theirs.b / (theirs.a + theirs.b),
        'sim.friction': theirs.tire.p_dy1, 'sim.front_peak_slip': peak, 'sim.rear_peak_slip': peak,
    }  # fmt: skip
    car = held('pacejka', 8, speed, steering, car=REFERENCE | ours)
    assert car.yaw_rate == approx(yaw_rate, rel=0.03)
    assert car.slip_angle == approx(theirs.b * yaw_rate / speed - sideslip, rel=0.03)
