import os

from workers.analysis.child import NICENESS, Child


def test_child_gives_way_and_its_parent_does_not():
    child, own = Child(), os.nice(0)
    try:
        child.lower_priority()
        assert (child.call(os.nice, 0), os.nice(0)) == (max(own, NICENESS), own)
    finally:
        child.kill()
