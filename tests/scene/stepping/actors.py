import threading

import sightcull as sc

DT = 1 / 60


class Actor(sc.Node3D):
    """Logs its name in every step, and does its `action` in the next one only."""

    def __init__(self, log, name, action=None, **options):
        super().__init__(name=name, **options)
        self.log, self.action = log, action

    def process(self, dt):
        self.log.append(self.name)
        action, self.action = self.action, None
        if action:
            action(self)


def on_main(order=0):
    return sc.ProcessGroup(order, threaded=False)


def run_in(scene, group, action):
    """Call `action` in one step, in a turn of that group. Returns its result."""
    results = []
    actor = scene.add(Actor([], "caller", lambda _: results.append(action()), process_group=group))
    try:
        scene.step(DT)
    finally:
        actor.remove()
    return results[0]


def run_outside(action):
    """Call `action` on a thread that the engine does not know."""
    outcome = []

    def run():
        try:
            outcome.append(action())
        except Exception as error:
            outcome.append(error)

    thread = threading.Thread(target=run, name="loader")
    thread.start()
    thread.join()
    if isinstance(outcome[0], Exception):
        raise outcome[0]
    return outcome[0]


def stepped(scene, log, dt=DT):
    log.clear()
    scene.step(dt)
    return "".join(log)
