# Layers that convert without an error, and then give other numbers. docs/routes.md lists the routes.
cases:
- name: divisor
  call: nn.AvgPool2d(2, divisor_override=1)
  shape: [1, 1, 2, 2]
  input: ramp
  expect: {values: [10]}
- name: adaptive-at-another-width
  call: nn.AdaptiveAvgPool1d(2)
  shape: [1, 1, 5]
  export_shape: [1, 1, 4]
  input: ramp
  expect: {values: [2, 4]}
- name: same-at-another-width
  op: conv
  shape: [8]
  export_shape: [12]
  input: ramp
  weights: [1]
  filter: 1
  stride: 4
  pad: same
  expect: {values: [1, 5]}
- name: pad-then-pool
  shape: [4]
  input: ramp
  steps:
  - {op: pad, pad: [[0, 1]]}
  - {op: avg_pool, filter: 2, stride: 2, ceil: true, count_pad: true}
  expect: {values: [1.5, 3.5, 0]}
