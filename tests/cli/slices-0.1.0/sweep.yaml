# Version 0.1.0 ran this whole for results.csv, and with --shard for the slices. Never remake them.
gpu: textbook
params: {gpu.dram.latency: 300, level: dram}
launch: {threads: [32, 4x4x4, 2048], grid: 8}
variants: {plain: {}, capped: {regs: 40, maxregs: 32}}
kernel: loop 20 { p = load(level, p); q = fma(p, q) }
expect:
  - at(gb_per_s, variant=plain, threads=64) > at(gb_per_s, variant=plain, threads=32)
