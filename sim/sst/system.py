"""The system that `warpsim replay --sst default` runs in SST. Copy it to make your own.

    balar -- an L1 for each SM -- crossbar -- L2 slices -- a memory controller for each

Its sizes are those of the GPU in WARPSIM_GPU, a JSON object with every option. SST's statistics go
to its output directory, which warpsim makes the run folder.
"""

from __future__ import annotations

import argparse
import json
import os
import sys

import sst

LINE = 32  # bytes: the GPU asks for one sector at a time
INTERLEAVE = 256  # bytes in a row that go to one slice
WIRE = "100ps"

gpu = json.loads(os.environ["WARPSIM_GPU"])
clock = f"{gpu['gpu.clock']}MHz"
cores = int(os.environ["WARPSIM_CORES"])  # SMs, or the clusters of a gpgpusim.config
slices = gpu["l2.slices"]
dram_mb_per_s = gpu["dram.channels"] * gpu["dram.bus_width"] / 4 * gpu["dram.clock"]


def positive(text: str) -> float:
    value = float(text)
    if not 0 < value < float("inf"):
        raise ValueError(text)
    return value


def count(text: str) -> int:
    value = int(text)
    if value < 1:
        raise ValueError(text)
    return value


# Each is a KEY of --sst-set.
parser = argparse.ArgumentParser(prog="--sst-set", allow_abbrev=False, add_help=False)
parser.add_argument("--l1_kib", type=count, default=max(gpu["l1.size"] - gpu["shared.size"], 32))
parser.add_argument("--l2_kib", type=count, default=gpu["l2.size"])
parser.add_argument("--l2_latency", type=count,  # cycles, with the crossbar's
                    default=gpu["l2.latency"] + 2 * gpu["crossbar.latency"])
parser.add_argument("--memory_latency", type=positive,  # ns
                    default=1000 * gpu["dram.latency"] / gpu["gpu.clock"])
parser.add_argument("--memory_bandwidth", type=positive, default=dram_mb_per_s / 1000)  # GB/s
options = parser.parse_args(sys.argv[1:])


def connect(name: str, one: tuple[sst.Component, str], other: tuple[sst.Component, str]) -> None:
    """Links two ports, each given as its component and its name."""
    sst.Link(name).connect((*one, WIRE), (*other, WIRE))


def cache(name: str, size: int, ways: int, parameters: dict[str, int | str]) -> sst.Component:
    """A cache of as many whole sets as fit `size` bytes, and at least one."""
    component = sst.Component(name, "memHierarchy.Cache")
    component.addParams({
        "cache_frequency": clock,
        "cache_line_size": LINE,
        "cache_size": f"{max(size // (ways * LINE), 1) * ways * LINE}B",
        "associativity": ways,
        "coherence_protocol": "mesi",
        "replacement_policy": "lru",
        **parameters,
    })
    return component


def join_crossbar(component: sst.Component, slot: str, group: int, port: int) -> None:
    nic = component.setSubComponent(slot, "memHierarchy.MemNIC")
    nic.addParam("group", group)
    control = nic.setSubComponent("linkcontrol", "shogun.ShogunNIC")
    connect(f"crossbar_{port}", (control, "port"), (crossbar, f"port{port}"))


balar = sst.Component("balar", "balar.balarMMIO")
balar.addParams({"verbose": 0, "clock": clock, "gpu_cores": cores, "maxcachetrans": 2048,
                 "base_addr": 4096})

# balar needs somewhere to take a CPU's calls from. Here none comes.
mmio = balar.setSubComponent("mmio_iface", "memHierarchy.standardInterface")
nobody = sst.Component("host_memory", "memHierarchy.MemController")
nobody.addParams({"clock": clock, "backing": "none", "addr_range_end": 4095})
nobody.setSubComponent("backend", "memHierarchy.simpleMem").addParam("mem_size", "4KiB")
connect("mmio", (mmio, "lowlink"), (nobody, "highlink"))

crossbar = sst.Component("gpu_xbar", "shogun.ShogunXBar")
crossbar.addParams({"clock": clock, "port_count": cores + slices, "buffer_depth": 128,
                    "in_msg_per_cycle": 2, "out_msg_per_cycle": 2})

counted = []
for core in range(cores):
    # The SM itself adds l1.latency to each load.
    l1 = cache(f"l1gcache_{core}", options.l1_kib * 1024, gpu["l1.ways"],
               {"L1": 1, "access_latency_cycles": 1})
    connect(f"core_{core}", (balar, f"requestGPUCacheLink{core}"), (l1, "highlink"))
    join_crossbar(l1, "lowlink", 1, core)
    counted.append((l1, ["CacheHits", "CacheMisses"]))

stride = slices * INTERLEAVE
rounds = -(-(gpu["gpu.memory"] << 20) // stride)
for number in range(slices):
    addresses = {
        "addr_range_start": number * INTERLEAVE,
        "addr_range_end": (rounds - 1) * stride + (number + 1) * INTERLEAVE - 1,
        "interleave_size": f"{INTERLEAVE}B",
        "interleave_step": f"{stride}B",
    }
    l2 = cache(f"l2gcache_{number}", options.l2_kib * 1024 // slices, gpu["l2.ways"],
               {"access_latency_cycles": options.l2_latency, "mshr_latency_cycles": 1,
                "cache_type": "inclusive", **addresses})
    join_crossbar(l2, "highlink", 2, cores + number)

    # It serves a line in each of its own cycles.
    memory = sst.Component(f"Simplehbm_{number}", "memHierarchy.MemController")
    memory.addParams({"clock": f"{options.memory_bandwidth * 1000 / slices / LINE:.3f}MHz",
                      "backing": "none", **addresses})
    memory.setSubComponent("backend", "memHierarchy.simpleMem").addParams({
        "access_time": f"{options.memory_latency * 1000:.0f}ps",
        "mem_size": f"{rounds * INTERLEAVE}B",
        "max_requests_per_cycle": 1,
    })
    connect(f"memory_{number}", (l2, "lowlink"), (memory, "highlink"))
    counted.append((l2, ["CacheHits", "CacheMisses"]))

sst.setStatisticLoadLevel(16)
sst.setStatisticOutput("sst.statOutputTXT", {"filepath": "sst_stats.txt"})
for component, names in counted:
    component.enableStatistics(names)
sst.enableStatisticsForComponentType(
    "memHierarchy.MemController",
    ["requests_received_GetS", "requests_received_GetX", "requests_received_PutM"], {}, True)
