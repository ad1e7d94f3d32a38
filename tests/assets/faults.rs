//! Files that are refused, and what their authors are told.

use proptest::prelude::*;

use crate::support::*;

#[test]
fn a_wrong_value_is_reported_with_its_file_line_and_path() {
    let cases = [
        (r#""Cots": 1"#, "c: unknown field 'Cots' in Card; did you mean 'Cost'?"),
        (r#""Cost": 1, "cost": 2"#, "c: 'cost' is given twice"),
        (r#""Cost": 11"#, "c.Cost: it is 11, but must be from 0 to 10"),
        (r#""Cost": 1.5"#, "c.Cost: expected a whole number, but found 1.5"),
        (r#""Serial": 1.0e18"#, "c.Serial: 1.0e18 may have lost digits as a float; write every digit"),
        (r#""Weight": 1e39"#, "c.Weight: expected a finite number that fits in 32 bits, but found 1e39"),
        (r#""Weight": "1,5""#, "c.Weight: expected a number, but found the text \"1,5\""),
        (r#""Text": "far more than twenty bytes""#, "c.Text: it has 26 bytes, but may have at most 20"),
        (r#""School": "Frots""#, "c.School: 'Frots' is not one of Fire, Frost; did you mean 'Frost'?"),
        (r#""Offset": [1, 2]"#, "c.Offset: expected 3 numbers, but found 2"),
        (r#""Upgrade": 12"#, "c.Upgrade: dangling reference: no Card has the Guid 12"),
        (r#""Upgrade": "cc""#, "c.Upgrade: dangling reference: no Card is named 'cc'; did you mean 'c'?"),
        (r#""Upgrade": {"$ref": "9"}"#, "c.Upgrade: nothing in this file has the $id '9'"),
        (r#""Bonuses": {"a": true}"#, "c.Bonuses[a]: expected a whole number, but found true"),
        (r#""Steps": [{}]"#, "c.Steps[0]: '$type' is missing; it can be Damage, Repeat"),
        (r#""Steps": [1, {"$type": "Damag"}]"#, "c.Steps[1]: unknown type 'Damag'; did you mean 'Damage'?"),
        (
            r#""Steps": [{"$type": "Deck"}]"#,
            "c.Steps[0]: 'Deck' is no kind of Step; it can be Damage, Repeat",
        ),
        (r#""Steps": [{"$type": "Damage"}]"#, "c.Steps[0].Amount: it is missing, and has no default"),
    ];
    for (fields, message) in cases {
        assert_eq!(refusal(card(fields)), format!("a.json:2: {message}"));
    }
}

#[test]
fn a_wrong_file_is_reported() {
    let cases: [(&[u8], _); 7] = [
        (b"", "a.json: it is empty"),
        (b"{\n\"a\": 1\n\"b\": 2}", "a.json:2: not JSON"),
        (b"{}\n{}", "a.json:2: more follows the first value"),
        (b"{\n\"name\": \"caf\xe9\"}", "a.json:2: this line is not UTF-8"),
        (
            br#"{"$type": "Card", "nmae": "c"}"#,
            "a.json:1: 'name' is missing, which every asset needs; is 'nmae'",
        ),
        (br#"{"$type": "Card", "name": "c", "Guid": 0}"#, "a.json:1: c: 'Guid' is 0"),
        (br#"{"$type": "System.Uri, System", "name": "c"}"#, "a.json:1: c: unknown type 'System.Uri'"),
    ];
    for (text, start) in cases {
        assert!(refusal(text).starts_with(start), "{}", refusal(text));
    }
}

#[test]
fn one_load_reports_the_faults_of_every_file() {
    let files = [
        ("b.json", r#"{"$type": "Card", "name": "b", "Guid": 5, "Cost": -1}"#),
        ("c.json", r#"{"$type": "Card", "name": "c", "Guid": 5}"#),
        ("d.json", r#"{"$type": "Deck", "name": "d", "Cards": ["d"]}"#),
    ];
    assert_eq!(
        types().load_memory(files).unwrap_err().to_string(),
        "b.json:1: b.Cost: it is -1, but must be from 0 to 10\n\
         c.json:1: c: the Guid 5 is repeated: 'b' has it too, at b.json:1\n\
         d.json:1: d.Cards[0]: 'd' has the type Deck, which is no kind of Card"
    );
}

#[test]
fn a_name_that_two_assets_share_cannot_be_a_reference() {
    let text = format!("[{}, {}]", card(r#""Guid": 1"#), card(r#""Guid": 2, "Upgrade": "c""#));
    assert!(refusal(text).contains("more than one Card is named 'c', at a.json:1 and a.json:2"));
}

#[test]
fn size_and_nesting_are_bounded() {
    let nested = |depth| {
        card(&format!(
            r#""Steps": [{}{}]"#,
            r#"{"$type": "Repeat", "Steps": ["#.repeat(depth),
            "]}".repeat(depth)
        ))
    };
    assert_eq!(load(nested(63)).all::<Step>().len(), 63);
    for text in [nested(64), "[".repeat(100_000)] {
        assert!(refusal(text).ends_with("may nest at most 128 deep"));
    }
    assert!(refusal(vec![b' '; (16 << 20) + 1]).contains("at most 16 MiB"));
    let inside_itself = r#""Steps": [{"$id": "1", "$type": "Repeat", "Steps": [{"$ref": "1"}]}]"#;
    assert!(refusal(card(inside_itself)).contains("contain itself"));
    let many = card(&format!(r#""Steps": [{}]"#, "{},".repeat(500)));
    assert_eq!(refusal(many).lines().count(), 100);
}

#[test]
fn references_cannot_blow_a_small_file_up() {
    let pad =
        format!(r#"{{"$id": "0", "$type": "Damage", "Amount": 1, "$comment": "{}"}}"#, "x".repeat(100_000));
    let double = |it: u32| {
        format!(
            r#",{{"$id": "{}", "$type": "Repeat", "Steps": [{{"$ref": "{it}"}}, {{"$ref": "{it}"}}]}}"#,
            it + 1
        )
    };
    let text = card(&format!(r#""Steps": [{pad}{}]"#, (0..40).map(double).collect::<String>()));
    assert!(refusal(text).ends_with("the set has more than 256 MiB"));
}

proptest! {
    #[test]
    fn no_edit_of_a_file_makes_a_load_panic(edits in prop::collection::vec((0..400_usize, 0..12_usize, 0..14_usize), 1..4)) {
        let pieces = ["", "null", "[", "}", "\"", ",", "-", "é", "{}", "[]", "\"$ref\": \"1\",", "\"$id\": 2,", "9e99", "\\u"];
        let mut text = card(
            r#""$id": "1", "Guid": 4, "Upgrade": {"$ref": "1"}, "Bonuses": {"a": 1}, "Offset": {"x": 1}, "School": 5,
            "Steps": [3, {"$id": "2", "$type": "Repeat", "Steps": {"$values": [2]}}, {"$ref": "2"}], "Text": "a""#,
        ).into_bytes();
        for (start, length, piece) in edits {
            let start = start % text.len();
            text.splice(start..text.len().min(start + length), pieces[piece].bytes());
        }
        match types().load_memory([("a.json", text)]) {
            Ok(assets) => prop_assert_eq!(assets.all::<Card>().count(), assets.iter().len()),
            Err(problems) => prop_assert!(problems.as_slice().iter().all(|it| it.file == "a.json")),
        }
    }
}
