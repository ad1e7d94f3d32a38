use crate::support::*;

#[test]
fn an_asset_that_would_not_do_what_it_says_is_refused_with_its_field() {
    for (kind, fields, cause) in [
        (
            "Effect",
            "'Modifiers': [{'Attribute': 'Helth', 'By': 1}]",
            "x.Modifiers[0].Attribute: no AttributeSet has the attribute 'Helth'; did you mean 'Health'",
        ),
        ("Effect", "'Period': 1", "x.Period: an instant effect cannot have it"),
        ("Effect", "'Duration': '1', 'Period': 2", "x.Period: it is longer than the Duration"),
        ("Effect", "'Duration': 0", "x.Duration: it must be above zero"),
        ("Effect", "'Duration': [[2, 1], [1, 1]]", "the levels must rise"),
        ("Effect", "'Tags': ['A..B']", "'A..B' is no tag"),
        ("Ability", "'Cost': {'Manna': 1}", "did you mean 'Mana'"),
        ("Ability", "'Grants': ['Busy']", "x.Grants: it needs a Motion"),
        ("Motion", "'Loops': 0", "must last at least"),
        ("Motion", "'Length': 1, 'Tracks': [[{'$type': 'Sparkle', 'Start': 2}]]", "the clip ends after"),
        ("AttributeSet", "'Attributes': {'A': {'Max': 'B'}, 'B': {'Max': 'A'}}", "limit"),
        ("AttributeSet", "'Attributes': {'A': {'Max': 'C'}}", "'C'"),
        ("Trigger", "'On': 'Signal', 'Every': 1", "only for Time"),
    ] {
        let problems = try_load(&format!("{{'$type': '{kind}', 'name': 'x', {fields}}}")).unwrap_err();
        assert!(problems.starts_with("a.json:1: x") && problems.contains(cause), "{problems}");
    }
}
