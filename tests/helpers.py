from factorzoo.simulation.zoo import simulate_zoo


def zoo_arrays(**settings):
    """The benchmark and the zoo of a simulation, as (months, series) arrays."""
    simulated = simulate_zoo(**settings)
    frames = simulated.benchmark, simulated.zoo
    return tuple(frame.drop("month").to_numpy(writable=True) for frame in frames)
