# Chains of ops, a pad that crops, and an average with a divisor of its own.
cases:
  - name: pad-then-pool
    description: A pad that an optimiser may fold into the pool after it.
    shape: [4]
    input: ramp
    steps:
      - {op: pad, pad: [[0, 1]]}
      - {op: avg_pool, filter: 2, stride: 2, ceil: true, count_pad: true}
    expect: {values: [1.5, 3.5, 0]}
  - name: zeros-then-max-pool
    description: The zeros are cells, so they beat negative ones. A pool's own padding wouldn't.
    shape: [2, 2]
    input: [-1, -2, -3, -4]
    steps:
      - {op: pad, pad: 1}
      - {op: max_pool, filter: 2, stride: 2}
    expect: {values: [0, 0, 0, 0]}
  - name: down-up-conv
    shape: [1, 3, 8, 8]
    layout: NCHW
    steps:
      - {op: conv, filter: 1, stride: 4, pad: same, out_channels: 4}
      - {op: resize, scale: 2, method: linear}
      - {op: conv, filter: 3, pad: same, bias: [1, 2, 3, 4]}
  - name: crop-both-ends
    op: pad
    shape: [5]
    input: ramp
    pad: [[-1, -1]]
    expect: {values: [2, 3, 4]}
  - name: crop-then-reflect
    op: pad
    shape: [4]
    input: ramp
    pad: [[-1, 2]]
    mode: reflect
    expect: {values: [2, 3, 4, 3, 2]}
  - name: sum-pool
    op: avg_pool
    shape: [2, 2]
    input: ramp
    filter: 2
    stride: 2
    divisor: 1
    expect: {values: [10]}
