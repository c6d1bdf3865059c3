from helpers import kernel, padcheck, read_json, write


def test_json_follows_the_contract(tmp_path):
    text = """
        defaults: {op: max_pool, filter: 1, stride: 1}
        cases:
          - {name: odd, shape: [3], input: [.nan, .inf, -.inf], observed: {old: {values: [1, 2, 3]}}}
          - {name: empty, shape: [1], filter: 2, expect: error}
          - {name: large, shape: [4097]}
    """
    report = tmp_path / "new/report.json"
    padcheck("run", write(tmp_path / "c.yaml", text), "-b", kernel("right"), "--json", report)
    document = read_json(report)
    odd, empty, large = document["cases"]
    assert (document["format"], document["backends"]) == (1, [{"name": "mine", "version": None}])
    assert odd["reference"] == {"shape": [3], "values": [None, "inf", "-inf"]}
    live, recorded = odd["results"]
    assert live == {"backend": "mine", "verdict": "ok", "shape": [3], "values": ["nan", "inf", "-inf"]}  # fmt: skip
    assert (recorded["backend"], recorded["verdict"], recorded["recorded"]) == (
        "old",
        "value",
        True,
    )
    assert empty["reference"] is None
    assert [(r["backend"], r["verdict"]) for r in empty["results"]] == [("mine", "ok"), ("expect", "ok")]  # fmt: skip
    assert large["reference"] == {"shape": [4097]}
