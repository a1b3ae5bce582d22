"""The memory budget that "auto" stands for."""

# Most of the budget is spent on the GPU, whose memory cannot be asked for. Cores hint at what it is like.
_MOST_BY_CORES = {2: 512 * 2**20, 4: 2**30}
_MOST, _LEAST = 2 * 2**30, 64 * 2**20
_SHARE_OF_RAM = 8


def budget_for(ram: int, cores: int) -> int:
    most = next((size for limit, size in _MOST_BY_CORES.items() if cores <= limit), _MOST)
    return max(min(ram // _SHARE_OF_RAM, most), _LEAST)
