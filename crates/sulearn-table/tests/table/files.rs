//! Files as people save them give the clean file's model, or a message that names the cause.

use std::io::Write;

use sulearn_table::{Decimal, Model, ReadOptions};

use crate::support::*;

pub const CLEAN: &str = "\
income,score,town
1500.5,-1.25,Orléans
22000,0.5,Le Mans
,2,Orléans
300,-3.75,Le Mans
";

/// The same values, which no parser has touched.
fn expected() -> Model {
    let data = in_memory(vec![
        numbers("income", &[1500.5, 22000.0, f64::NAN, 300.0]),
        numbers("score", &[-1.25, 0.5, 2.0, -3.75]),
        texts("town", &["Orléans", "Le Mans", "Orléans", "Le Mans"]),
    ]);
    fit_with(&data, |_| {}).unwrap().0
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes).collect()
}

fn each_line(change: impl Fn(&str) -> String) -> String {
    CLEAN.lines().map(|line| change(line) + "\n").collect()
}

/// A workbook with a sheet of notes, and then the clean table from cell B3, and a stray cell far below.
pub fn workbook() -> Vec<u8> {
    let cell = |place: String, text: &str| match text.parse::<f64>() {
        Ok(_) => format!(r#"<c r="{place}"><v>{text}</v></c>"#),
        Err(_) => format!(r#"<c r="{place}" t="inlineStr"><is><t>{text}</t></is></c>"#),
    };
    let row = |(line, r): (&str, usize)| {
        let cells = line
            .split(',')
            .zip('B'..)
            .map(|(text, c)| cell(format!("{c}{r}"), text));
        format!(r#"<row r="{r}">{}</row>"#, cells.collect::<String>())
    };
    let sheet = |rows: String| format!("<worksheet><sheetData>{rows}</sheetData></worksheet>");
    let office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: &str, kind: &str, target: &str| {
        format!(r#"<Relationship Id="{id}" Type="{office}/{kind}" Target="{target}"/>"#)
    };
    let links = |links: String| format!("<Relationships>{links}</Relationships>");
    let sheets =
        r#"<sheet name="Notes" sheetId="1" r:id="a"/><sheet name="Wave" sheetId="2" r:id="b"/>"#;
    let parts = [
        (
            "_rels/.rels",
            links(link("w", "officeDocument", "xl/workbook.xml")),
        ),
        (
            "xl/workbook.xml",
            format!(r#"<workbook xmlns:r="{office}"><sheets>{sheets}</sheets></workbook>"#),
        ),
        (
            "xl/_rels/workbook.xml.rels",
            links(
                link("a", "worksheet", "worksheets/a.xml")
                    + &link("b", "worksheet", "worksheets/b.xml"),
            ),
        ),
        ("xl/worksheets/a.xml", sheet(row(("Read me", 1)))),
        (
            "xl/worksheets/b.xml",
            sheet(
                CLEAN
                    .lines()
                    .zip(3..)
                    .chain([(",,,x", 1_048_576)])
                    .map(row)
                    .collect(),
            ),
        ),
    ];
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, xml) in parts {
        archive
            .start_file(name, zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(xml.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn every_variant_gives_the_clean_model_and_scores() {
    let semicolons = CLEAN.replace(',', ";");
    let commas = semicolons.replace('.', ",");
    let marked = format!("\u{feff}{CLEAN}");
    let quoted = each_line(|line| format!("\"{}\"", line.replace(',', "\",\"")));
    let variants: Vec<(&str, Vec<u8>)> = vec![
        ("clean", CLEAN.into()),
        ("semicolons", semicolons.clone().into()),
        ("tabs", CLEAN.replace(',', "\t").into()),
        ("bars", CLEAN.replace(',', "|").into()),
        (
            "sep line",
            format!("sep=:\n{}", CLEAN.replace(',', ":")).into(),
        ),
        ("decimal commas", commas.clone().into()),
        ("quoted decimal commas", quoted.replace('.', ",").into()),
        (
            "thousands points",
            commas
                .replace("1500", "1.500")
                .replace("22000", "22.000")
                .into(),
        ),
        (
            "thousands spaces",
            commas.replace("22000", "22\u{a0}000").into(),
        ),
        (
            "thousands commas",
            quoted
                .replace("1500", "1,500")
                .replace("22000", "22,000")
                .into(),
        ),
        (
            "currency",
            CLEAN
                .replace("22000", "$22000")
                .replace("300", "300 USD")
                .into(),
        ),
        (
            "minus signs",
            CLEAN
                .replace("-1.25", "\u{2212}1.25")
                .replace("-3.75", "(3.75)")
                .into(),
        ),
        ("exponents", CLEAN.replace("22000", "2.2E+04").into()),
        ("missing as NA", CLEAN.replace("\n,", "\nNA,").into()),
        ("missing as n/a", CLEAN.replace("\n,", "\nN/A,").into()),
        ("missing as ?", CLEAN.replace("\n,", "\n ?,").into()),
        ("byte-order mark", marked.clone().into()),
        ("UTF-16LE", utf16(&marked, u16::to_le_bytes)),
        ("UTF-16BE", utf16(&marked, u16::to_be_bytes)),
        ("Windows-1252", CLEAN.chars().map(|c| c as u8).collect()),
        ("separate accent", CLEAN.replacen('é', "e\u{301}", 1).into()),
        ("no-break space", CLEAN.replacen(' ', "\u{a0}", 1).into()),
        (
            "line break in a cell",
            quoted.replacen(' ', "\r\n", 1).into(),
        ),
        ("CRLF", CLEAN.replace('\n', "\r\n").into()),
        ("CR", CLEAN.replace('\n', "\r").into()),
        ("no last line end", CLEAN.trim_end().into()),
        ("quotes", quoted.clone().into()),
        ("spaces", CLEAN.replace(',', " , ").into()),
        ("spaces before quotes", quoted.replace(',', ", ").into()),
        ("title", format!("Wave two,,\n,,\n{CLEAN}").into()),
        ("bare title", format!("Survey\n{semicolons}").into()),
        (
            "comments",
            format!("# Exported: May, 2, noon\n# by script\n{CLEAN}# end\n").into(),
        ),
        ("groups of columns", format!("Money,,Place\n{CLEAN}").into()),
        ("empty rows", CLEAN.replace('\n', "\n\n,,\n  \n").into()),
        (
            "trailing separators",
            each_line(|line| format!("{line},")).into(),
        ),
        (
            "row numbers",
            CLEAN
                .lines()
                .zip(["", "0", "1", "2", "3"])
                .map(|(l, n)| format!("{n},{l}\n"))
                .collect::<String>()
                .into(),
        ),
        ("gzip", gzip(CLEAN.as_bytes())),
        ("workbook", workbook()),
        ("gzipped workbook", gzip(&workbook())),
        ("zip headers that differ", {
            // The time of the first part, in its own header alone.
            let mut bytes = workbook();
            bytes[10] ^= 1;
            bytes
        }),
        (
            "notes as wide as the table",
            format!("Site:,North hall,Checked\n\n{CLEAN}").into(),
        ),
    ];
    let expected = expected();
    let scores = expected.scores(&open(CLEAN)).unwrap().0;
    for (name, contents) in variants {
        let (model, _) = fit_file(&contents).unwrap_or_else(|error| panic!("{name}: {error}"));
        let mut columns = encoded(&model);
        columns[0].as_object_mut().unwrap().remove("currency");
        assert_eq!(columns, encoded(&expected), "{name}");
        assert_eq!(model.classifier(), expected.classifier(), "{name}");
        assert_eq!(
            expected.scores(&open(&contents)).unwrap().0,
            scores,
            "{name}"
        );
    }
}

#[test]
fn the_encoding_is_told_named_and_can_be_overridden() {
    for (encoding, towns) in [
        (encoding_rs::WINDOWS_1251, ["Москва", "Новгород"]),
        (encoding_rs::WINDOWS_1252, ["Genève", "Zürich"]),
        (encoding_rs::WINDOWS_1252, ["Sì", "£ or €"]),
        (
            encoding_rs::WINDOWS_1252,
            ["From £5 to £9", "Under £10,000–£20,000"],
        ),
        (encoding_rs::WINDOWS_1250, ["Gdańsk", "Łódź"]),
        (encoding_rs::WINDOWS_1254, ["Eskişehir", "Muğla"]),
        (encoding_rs::SHIFT_JIS, ["さいたま市", "東京都"]),
    ] {
        // The first letter that is not ASCII comes long after the layout was judged.
        let rows = format!("2,\"{}\"\n3,\"{}\"\n", towns[0], towns[1]).repeat(5);
        let text = format!(
            "x,town\n{}{rows}",
            "1.000000000000000000000000,A\n".repeat(6000)
        );
        let (model, summary) = fit_file(encoding.encode(&text).0).unwrap();
        assert_eq!(
            model.features()[2..],
            towns.map(|town| format!("town={town}"))
        );
        assert!(summary.to_string().contains(encoding.name()));
    }
    let unmarked = fit_file(utf16(CLEAN, u16::to_le_bytes));
    assert_refused(
        unmarked,
        "unsupported-format",
        None,
        &["--encoding utf-16le"],
    );
    let (model, _) = fit_file(b"price\n\xa35.50\n\xa312.25\n").unwrap();
    assert_eq!(encoded(&model)[0]["fill"], 8.875);

    let mut options = ReadOptions::default();
    options.encoding = Some("iso-8859-7".into());
    let data = open_with(b"x,c\n1,a\n2,\xe9\n", &options).unwrap();
    assert_eq!(fit_with(&data, |_| {}).unwrap().0.features()[1], "c=ι");
    options.encoding = Some("utf-8".into());
    assert_refused(
        open_with(b"x,c\n1,a\n2,\xe9\n", &options),
        "unreadable-file",
        Some(3),
        &["--encoding"],
    );
    options.encoding = Some("morse".into());
    assert_refused(
        open_with("x\n1\n", &options),
        "invalid-option",
        None,
        &["morse"],
    );
}

#[test]
fn a_file_without_a_header_keeps_its_first_row_and_matches_by_position() {
    let bare = CLEAN.split_once('\n').unwrap().1;
    let ((model, summary), named) = (fit_file(bare).unwrap(), expected());
    assert_eq!(model.classifier(), named.classifier());
    assert!(summary.to_string().contains("no header"));
    let scores = named.scores(&open(CLEAN)).unwrap().0;
    assert_eq!(named.scores(&open(bare)).unwrap().0, scores);
    assert_eq!(model.scores(&open(CLEAN)).unwrap().0, scores);
    assert_refused(
        model.scores(&open("1,2\n")),
        "dimension-mismatch",
        None,
        &["2 columns", "on 3"],
    );
}

#[test]
fn a_few_rows_of_words_lose_none_to_a_guessed_header() {
    let (model, _) = fit_file("y,n\ny,y\nn,n\ny,n\n").unwrap();
    assert_eq!(model.features(), ["column1=y", "column2=y"]);
    assert_eq!(model.scores(&open("y,n\nn,y\n")).unwrap().0.len(), 2);
}

#[test]
fn headers_that_programs_write_are_recognised() {
    for (contents, names) in [
        ("# a,b\n1,2\n3,5\n", ["a", "b"]),
        ("# a b\n1  2\n 3 5\n", ["a", "b"]),
        ("0,1\n0.5,2\n3,5\n", ["0", "1"]),
        ("2019,2020\n1,2\n3,5\n1,1\n2,2\n4,1\n", ["2019", "2020"]),
        ("2019,2020\n1999,2001\n", ["column1", "column2"]),
    ] {
        assert_eq!(
            fit_file(contents).unwrap().0.features(),
            names,
            "{contents}"
        );
    }
}

#[test]
fn a_number_that_could_be_read_two_ways_is_not_guessed() {
    let contents = "a;b\n1;7\n1.500;2\n";
    assert_refused(
        fit_file(contents),
        "ambiguous-number",
        Some(3),
        &["1.500", "--decimal"],
    );
    for (decimal, mean) in [(Decimal::Point, 1.25), (Decimal::Comma, 750.5)] {
        let mut options = ReadOptions::default();
        options.decimal = Some(decimal);
        let (model, _) = fit_with(&open_with(contents, &options).unwrap(), |_| {}).unwrap();
        assert_eq!(encoded(&model)[0]["fill"], mean);
        // The model remembers the mark, so the same file needs no option later.
        assert_eq!(model.scores(&open(contents)).unwrap().0.len(), 2);
    }
}

#[test]
fn a_decimal_comma_far_down_the_file_is_found() {
    let contents = format!("a;b\n{}9001,5;1\n", "0;2\n".repeat(8999));
    let mean = encoded(&fit_file(contents).unwrap().0)[0]["fill"]
        .as_f64()
        .unwrap();
    assert_close(&[mean], &[9001.5 / 9000.0]);
}
