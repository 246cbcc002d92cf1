//! One survey as other programs wrote it (see `samples/make.py`) scores the same in every format.

use std::path::Path;

use sulearn_table::{Data, Decimal, Model, PairSet, ReadOptions, Result};

use crate::support::*;

const CSV: &str = "\
id,share,day,town,trust
Zoë,12.3%,2024-03-01,Ayr,1
b,50%,2024-03-02,Ayr,5
c,7%,2024-03-13,Bude,
d,90%,2024-03-04,Bude,2
e,33.3%,2024-03-25,Bude,4
f,25%,2024-03-09,Ayr,3
";

fn sample_with(name: &str, options: &ReadOptions) -> Result<Data<'static>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/table/samples");
    Data::open(&folder.join(name), options)
}

fn sample(name: &str) -> Data<'static> {
    sample_with(name, &ReadOptions::default()).unwrap()
}

fn fit_by_id(data: &Data) -> Fitted {
    let pairs = [["Zoë", "b"].map(String::from)];
    let mut training = sulearn_table::Training::default();
    (training.id, training.similar) = (Some("id".into()), Some(PairSet::Ids(&pairs)));
    let mut options = plain_options();
    options.scale = sulearn::Scale::Standard;
    sulearn_table::fit(data, &training, &options)
}

#[track_caller]
fn quiet_scores(model: &Model, data: &Data) -> Vec<f64> {
    let (scores, remarks) = model.scores(data).unwrap();
    assert_eq!(remarks.warnings, []);
    scores
}

fn samples() -> Vec<&'static str> {
    let mut names = vec!["survey.xlsx", "survey-1904.xlsx"];
    for (built, more) in [
        (cfg!(feature = "spss"), ["survey.sav", "survey.zsav"]),
        (
            cfg!(feature = "stata"),
            ["survey-114.dta", "survey-118.dta"],
        ),
        (
            cfg!(feature = "parquet"),
            ["survey-snappy.parquet", "survey-zstd.parquet"],
        ),
    ] {
        names.extend(more.into_iter().filter(|_| built));
    }
    names
}

#[test]
fn a_model_from_any_format_gives_the_same_scores_in_every_other() {
    // 1 March 2024 is day 45,352 of a spreadsheet.
    let plain = in_memory(vec![
        texts("id", &["Zoë", "b", "c", "d", "e", "f"]),
        numbers("share", &[0.123, 0.5, 0.07, 0.9, 0.333, 0.25]),
        numbers(
            "day",
            &[45352.0, 45353.0, 45364.0, 45355.0, 45376.0, 45360.0],
        ),
        texts("town", &["Ayr", "Ayr", "Bude", "Bude", "Bude", "Ayr"]),
        numbers("trust", &[1.0, 5.0, f64::NAN, 2.0, 4.0, 3.0]),
    ]);
    let expected = quiet_scores(&fit_by_id(&plain).unwrap().0, &plain);
    let tables: Vec<_> = (samples().into_iter().map(sample).chain([open(CSV)])).collect();
    // The formats without a percent mark can't be converted for a model that counts to 100.
    for training in tables[..tables.len() - 1].iter().chain([&plain]) {
        let model = Model::from_json(&fit_by_id(training).unwrap().0.to_json()).unwrap();
        assert_eq!(model.features(), ["share", "day", "town=Bude", "trust"]);
        (tables.iter()).for_each(|table| assert_close(&quiet_scores(&model, table), &expected));
    }
    let (from_csv, _) = fit_by_id(&open(CSV)).unwrap();
    assert_close(
        &quiet_scores(&from_csv, &sample("survey-1904.xlsx")),
        &expected,
    );

    let mut options = ReadOptions::default();
    options.decimal = Some(Decimal::Comma);
    let under_commas = sample_with("survey.xlsx", &options).unwrap();
    assert_close(&quiet_scores(&from_csv, &under_commas), &expected);
}

#[test]
fn a_model_of_release_1_takes_each_cell_as_it_is_stored() {
    let (model, _) = fit_by_id(&sample("survey-1904.xlsx")).unwrap();
    let mut file = json(&model.to_json());
    for column in file["encoding"]["columns"].as_array_mut().unwrap() {
        (column.as_object_mut().unwrap()).retain(|field, _| field != "seen" && field != "unit");
    }
    let old = Model::from_json(&file.to_string()).unwrap();
    let stored = open("id,share,day,town,trust\na,0.123,43890,Ayr,1\n");
    assert_eq!(
        quiet_scores(&old, &sample("survey-1904.xlsx"))[0],
        quiet_scores(&old, &stored)[0]
    );
}

#[cfg(feature = "spss")]
#[test]
fn labels_and_declared_codes_carry_over_to_an_export() {
    let (model, _) = fit_by_id(&sample("survey.sav")).unwrap();
    let expected = quiet_scores(&model, &open(CSV));
    for export in [
        CSV.replace("Ayr", "1")
            .replace("Bude,\n", "Bude,9\n")
            .replace("Bude", "2"),
        CSV.replace(",5\n", ",Full\n")
            .replace("Bude,\n", "Bude,Refused\n"),
    ] {
        assert_eq!(quiet_scores(&model, &open(export)), expected);
    }
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/table/samples");
    for name in samples() {
        let bytes = std::fs::read(folder.join(name)).unwrap();
        assert_refused(
            fit_file(&bytes[..bytes.len() - 50]),
            "unsupported-format",
            None,
            &[],
        );
    }
    assert_refused(
        fit_file(gzip(b"$FL2@(#)")),
        "unsupported-format",
        None,
        &["read_spss"],
    );
}

#[cfg(feature = "stata")]
#[test]
fn a_file_that_states_too_many_rows_is_refused_at_once() {
    let mut bytes = include_bytes!("samples/survey-114.dta").to_vec();
    bytes[6..10].copy_from_slice(&2_000_000_000u32.to_le_bytes());
    assert_refused(fit_file(bytes), "too-large", None, &["cells"]);
}

#[cfg(feature = "stata")]
#[test]
fn a_part_that_is_longer_than_its_file_is_refused_before_room_is_made() {
    let sound = include_bytes!("samples/survey-118.dta");
    let gso = [&b"GSO"[..], &[1; 13], &[0xff; 4]].concat();
    for (section, entry) in [
        (&b"<characteristics>"[..], &b"<ch>\xff\xff\xff\xff"[..]),
        (b"<strls>", &gso),
        (b"<value_labels>", b"<lbl>\xff\xff\xff\xff"),
    ] {
        let at = sound
            .windows(section.len())
            .position(|bytes| bytes == section)
            .unwrap()
            + section.len();
        let bytes = [&sound[..at], entry, &sound[at..]].concat();
        assert_refused(
            fit_file(bytes),
            "unsupported-format",
            None,
            &["a part of it is cut short"],
        );
    }
    // An old file ends with its labels.
    let old = [&include_bytes!("samples/survey-114.dta")[..], &[0xff; 60]].concat();
    assert_refused(
        fit_file(old),
        "unsupported-format",
        None,
        &["a part of it is cut short"],
    );
}

#[test]
fn merged_cells_notes_and_formulas_are_read_or_reported() {
    let (model, summary) = fit_by_id(&sample("untidy.xlsx")).unwrap();
    assert_eq!(
        encoded(&model),
        encoded(&fit_by_id(&sample("survey.xlsx")).unwrap().0)
    );
    assert!(summary.to_string().contains("2 lines of notes"));
    assert!(
        warning(summary.warnings(), "uncomputed-formula")
            .unwrap()
            .contains("row 4, column 5")
    );
}

#[test]
fn errors_name_the_sheet_and_pairs_can_be_on_another() {
    let people = sample("untidy.xlsx");
    let absent = fit_with(&people, |t| t.id = Some("person".into()));
    assert_refused(
        absent,
        "unknown-column",
        None,
        &["sheet \"People\"", "--sheet"],
    );
    let with_pairs = |pairs| {
        fit_with(&people, |t| {
            (t.id, t.similar) = (Some("id".into()), Some(PairSet::Listed(pairs)))
        })
    };
    assert_refused(
        with_pairs(&people),
        "invalid-pairs",
        None,
        &["--pairs_sheet"],
    );
    let mut options = ReadOptions::default();
    options.sheet = Some("friends".into());
    let friends = sample_with("untidy.xlsx", &options).unwrap();
    assert_eq!(
        json(&with_pairs(&friends).unwrap().1.to_json())["similar_pairs"],
        1
    );
}
