//! `tickstone nav`.

use std::fs;
use std::path::PathBuf;

use super::{folder, tickstone};

/// Two floors that do not meet, as quads with texture indices, negative indices and CRLF.
const LEVEL: &str = "v 0 0 0\r\nv 0 0 10\r\nv 10 0 10\r\nv 10 0 0\r\nvt 0 0\r\nvn 0 1 0\r\nf 1/1/1 2/1/1 3/1/1 4/1/1\r\n\
                     v 20 0 0\r\nv 20 0 10\r\nv 30 0 10\r\nv 30 0 0\r\nf -4 -3 -2 -1\r\n";
const PAIRS: &str = "sx\tsy\tsz\tex\tey\tez\tnote\n2\t0\t2\t5\t0\t6\tnear\n2\t0\t2\t25\t0\t5\tfar\n";
const ANSWER: &str = "reachable\tlength\tlength_xz\nyes\t5.0000\t5.0000\nno\tNA\tNA\n";

fn baked(name: &str) -> PathBuf {
    let folder = folder(name);
    fs::write(folder.join("level.obj"), LEVEL).unwrap();
    fs::write(folder.join("pairs.tsv"), PAIRS).unwrap();
    assert!(tickstone(&folder, "nav bake level.obj -o level.nav").unwrap().contains("islands   2"));
    folder
}

#[test]
fn a_level_is_baked_and_its_paths_are_measured() {
    let folder = baked("nav-paths");
    let path = || tickstone(&folder, "nav path level.nav --pairs pairs.tsv").unwrap();
    assert_eq!(path(), ANSWER);
    tickstone(&folder, "nav bake level.obj --tile-size 16").unwrap();
    assert_eq!(path(), ANSWER);
    tickstone(&folder, "nav bake level.obj --area blocked:-1,-1,3.5,11,1,4.5 --min-region-size 2").unwrap();
    assert!(
        !path().contains("yes") && tickstone(&folder, "nav info level.nav").unwrap().contains("islands   3")
    );
}

#[test]
fn pairs_are_read_however_they_were_saved_or_refused_by_line() {
    let folder = baked("nav-pairs");
    let path = |pairs: &[u8]| {
        fs::write(folder.join("pairs"), pairs).unwrap();
        tickstone(&folder, "nav path level.nav --pairs pairs")
    };
    for text in [
        PAIRS.replace('\t', ", "),
        PAIRS.replace('\t', ";").replace('\n', "\r\n\r\n"),
        PAIRS.replace('\t', "  "),
        format!("\u{feff}# made by hand\n{PAIRS}"),
    ] {
        assert_eq!(path(text.as_bytes()).unwrap(), ANSWER, "{text}");
    }
    let wide: Vec<_> = format!("\u{feff}{PAIRS}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(path(&wide).unwrap(), ANSWER);
    for (text, cause) in [
        (PAIRS.replace("25", "2,5").replace("near\n", "near\r\n\r\n"), "line 4: \"2,5\""),
        (PAIRS.replace("near\n2", "near\n#N/A"), "line 3: \"#N/A\""),
        (PAIRS.replace("25", "NaN"), "line 3: \"NaN\""),
        (PAIRS.replace("\t6\tnear", ""), "line 2 has 5 of the six"),
        (PAIRS.split_once('\n').unwrap().1.into(), "must be a header"),
        (String::new(), "empty"),
    ] {
        let complaint = path(text.as_bytes()).unwrap_err();
        assert!(complaint.contains(cause), "{complaint}");
    }
}

#[test]
fn a_failed_bake_names_its_cause_and_spoils_no_file() {
    let folder = baked("nav-faults");
    let before = fs::read(folder.join("level.nav")).unwrap();
    for (level, cause) in [
        ("", "no faces"),
        ("v 0 0 0\nv 9 0 0\nv 0 0 9\nf 1 2 3", "winding looks flipped"),
        ("v 0 0 0\nv 0 0 9\nv nan 0 0\nf 1 2 3", "NaN"),
        ("v 0 0 0\nv 0 0 9\nv 9 0 0\nf 1 2 4", "a vertex that the file lacks"),
        ("v 0 0 0\nv 0 0 90000\nv 90000 0 0\nf 1 2 3", "cell_size"),
    ] {
        fs::write(folder.join("bad.obj"), level).unwrap();
        let complaint = tickstone(&folder, "nav bake bad.obj -o level.nav").unwrap_err();
        assert!(complaint.contains("bad.obj") && complaint.contains(cause), "{complaint}");
    }
    assert!(tickstone(&folder, "nav bake level.obj -o ./level.obj").unwrap_err().contains("is the input"));
    assert!(tickstone(&folder, "nav info level.obj").unwrap_err().contains("not a Tickstone navmesh"));
    assert_eq!(fs::read(folder.join("level.nav")).unwrap(), before);
}

#[test]
fn a_picture_shows_the_ground_and_the_paths() {
    let folder = baked("nav-draw");
    tickstone(&folder, "nav draw level.nav --size 300").unwrap();
    let picture = tiny_skia::Pixmap::load_png(folder.join("level.png")).unwrap();
    let is_ground = |x| picture.pixel(x, 50).unwrap().red() < 200;
    assert_eq!((picture.width(), [50, 150, 250].map(is_ground)), (300, [true, false, true]));

    tickstone(&folder, "nav draw level.nav -o map.svg --pairs pairs.tsv").unwrap();
    let svg = fs::read_to_string(folder.join("map.svg")).unwrap();
    assert_eq!(["<polygon", "stroke-width='2'"].map(|part| svg.matches(part).count()), [2, 1]);
    assert!(tickstone(&folder, "nav draw level.nav -o map.jpg").unwrap_err().contains(".png or .svg"));
}
