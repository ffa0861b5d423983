from ackermann_kinematics.core.command.latch import Latch, Memory


def started():
    latch = Latch(0.0, Memory())
    assert not latch.admits(0.1, 0)
    assert latch.admits(1.0, 0)
    return latch


def say(latch, publisher, stamp, word):
    """A latching publisher is heard by both kinds of subscription."""
    latch.hear(publisher, stamp, word)
    latch.hear_latched(1.0, publisher, stamp, word)
    return latch.engaged


def test_only_its_own_false_releases_a_latching_publishers_true():
    latch = started()
    words = [('button', True), ('bumper', False), ('bumper', True), ('button', False)]
    assert all(say(latch, name, stamp, word) for stamp, (name, word) in enumerate(words, 1))
    assert not say(latch, 'bumper', 9, False)


def test_a_plain_true_holds_until_a_new_false():
    latch = started()
    latch.hear('bumper', 100, True)
    assert say(latch, 'late starter', 50, False)
    latch.hear('desk', 101, False)
    assert not latch.engaged
    latch.hear('bumper', 100, True)
    assert not latch.engaged


def test_a_second_false_is_new_though_its_clock_is_behind():
    latch = started()
    latch.hear('bumper', 100, True)
    latch.hear('desk', 1, False)
    assert latch.engaged
    latch.hear('desk', 2, False)
    assert not latch.engaged


def test_a_true_outlives_its_publisher_and_an_earlier_false():
    latch = started()
    say(latch, 'button', 1, True)
    say(latch, 'bumper', 2, False)
    latch.call_roll(20.0)
    latch.hear_latched(20.1, 'bumper', 2, False)
    assert latch.engaged
    assert not say(latch, 'bumper', 3, False)
    assert latch.admits(21.0, 1)


def test_a_successor_waits_for_the_publisher_that_held_the_car():
    latch = started()
    say(latch, 'button', 1, True)
    latch = Latch(10.0, latch.memory)
    assert latch.engaged
    latch.hear('desk', 2, False)
    assert not latch.admits(12.0, 0)
    assert latch.admits(18.1, 0)
