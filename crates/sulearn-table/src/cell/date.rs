//! Dates and times as people write them, as numbers of days.

use std::str::FromStr;

use chrono::{DateTime, NaiveDate, Weekday};
use serde::{Deserialize, Serialize};

use crate::words::is_among;

/// Days count from 30 December 1899, as in a spreadsheet. This is 1 January 1970.
pub(crate) const UNIX_EPOCH: f64 = 25_569.0;
/// Day 0 of the workbooks that count from 1904.
pub(crate) const EPOCH_1904: f64 = 1462.0;
pub(crate) const DAY_SECONDS: f64 = 86_400.0;

/// In English, German, French, Spanish, Italian, Portuguese and Dutch. Three letters are enough.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero gennaio janeiro januari",
    "february februar février febrero febbraio fevereiro februari",
    "march märz mrz mars marzo março maart mrt",
    "april avril abril aprile",
    "may mai mayo maggio maio mei",
    "june juni juin junio giugno junho",
    "july juli juillet julio luglio julho",
    "august août agosto augustus",
    "september septembre septiembre settembre setembro",
    "october oktober octobre octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december dezember décembre diciembre dicembre dezembro",
];
/// Words that stand between the parts of a date.
const FILLERS: &str = "st nd rd th of de t at 年 月 日 년 월 일";

/// The usual names of zones, and their hours east of UTC.
const ZONES: [(&str, i32); 13] = [
    ("pst", -8),
    ("pdt mst", -7),
    ("mdt cst", -6),
    ("cdt est", -5),
    ("edt ast", -4),
    ("wet", 0),
    ("bst west cet mez", 1),
    ("cest mesz eet sast", 2),
    ("eest msk eat", 3),
    ("jst kst", 9),
    ("aest", 10),
    ("aedt", 11),
    ("nzst", 12),
];

/// Which comes first in a date such as `03/04/2024`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum DateOrder {
    /// Day, month, year.
    Dmy,
    /// Month, day, year.
    Mdy,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Moment {
    /// A time of day, or a duration.
    Time(f64),
    /// The days if the day comes first, and if the month does. They are equal if that is no question.
    Date([Option<f64>; 2]),
}

pub(crate) fn parse(text: &str) -> Option<Moment> {
    if !(4..=96).contains(&text.len()) || !text.bytes().any(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let is_digit = |c: char| c.is_ascii_digit();
    let day = (text.split_once(':')).map_or(text, |(head, _)| head.trim_end_matches(is_digit));
    let clock = &text[day.len()..];
    let time = match clock {
        "" => 0.0,
        _ => seconds(clock)? / DAY_SECONDS,
    };
    if day.is_empty() {
        return Some(Moment::Time(time));
    }
    // Python writes a duration as "2 days, 03:00:00", and pandas without the comma.
    let duration = day.trim_end_matches([' ', '+']).split_once(" day");
    if let Some((count, "" | "s" | "," | "s,")) = duration.filter(|_| !clock.is_empty()) {
        return Some(Moment::Time(f64::from(count.parse::<i32>().ok()?) + time));
    }
    let readings = days(day)?.map(|days| Some(days? + time));
    (readings != [None; 2]).then_some(Moment::Date(readings))
}

/// `14:30`, `2:30:15.5 pm` or `14:30:00+02:00`, in seconds from midnight UTC.
fn seconds(clock: &str) -> Option<f64> {
    let is_clock = |c: char| c.is_ascii_digit() || ":.".contains(c);
    let (clock, rest) = clock.split_at(clock.find(|c| !is_clock(c)).unwrap_or(clock.len()));
    let (hours, minutes) = clock.split_once(':')?;
    let (minutes, seconds) = minutes.split_once(':').unwrap_or((minutes, "0"));
    let sixtieths = |text: &str| text.parse().ok().filter(|x: &f64| *x < 60.0);
    let (mut hours, mut offset) = (hours.parse::<u32>().ok()?, 0);
    // JavaScript ends with the zone's name in brackets.
    let rest = rest.split('(').next()?.to_ascii_lowercase();
    for word in rest.replace('.', "").split(' ') {
        match word.trim_start_matches("utc").trim_start_matches("gmt") {
            "" | "z" => {}
            "am" | "pm" if hours <= 12 => hours = hours % 12 + 12 * u32::from(word == "pm"),
            zone => offset = zone_minutes(zone)? * 60,
        }
    }
    let minutes = f64::from(hours) * 60.0 + sixtieths(minutes).filter(|_| minutes.len() == 2)?;
    Some(minutes * 60.0 + sixtieths(seconds)? - f64::from(offset))
}

/// The minutes east of UTC of `+2`, `-05:30`, `+0200` or `cet`.
fn zone_minutes(zone: &str) -> Option<i32> {
    if let Some((_, hours)) = ZONES.iter().find(|(names, _)| is_among(names, zone)) {
        return Some(60 * hours);
    }
    let digits = zone.strip_prefix(['+', '-'])?.replacen(':', "", 1);
    let scale = if digits.len() > 2 { 1 } else { 100 };
    let number = scale * i32::from(digits.parse::<u16>().ok()?);
    let (hours, minutes) = (number / 100, number % 100);
    let sign = if zone.starts_with('-') { -1 } else { 1 };
    (hours < 24 && minutes < 60).then_some(sign * (60 * hours + minutes))
}

/// The two readings of a date without a time.
fn days(text: &str) -> Option<[Option<f64>; 2]> {
    let mut named = None;
    for word in text.split(|c: char| c.is_ascii_digit() || " /-.,".contains(c)) {
        let word = word.to_lowercase();
        let is_named = |names: &&str| names.split(' ').any(|name| name.starts_with(&word));
        if word.is_empty() || is_among(FILLERS, &word) {
            continue;
        } else if let Some(month) = MONTHS.iter().position(is_named)
            && word.len() >= 3
            && named.is_none()
        {
            named = Some((month + 1).to_string());
        } else {
            Weekday::from_str(&word).ok()?;
        }
    }
    let numbers = text.split(|c: char| !c.is_ascii_digit());
    let numbers: Vec<_> = numbers.filter(|digits| !digits.is_empty()).collect();
    let marks = ['/', '-', '.'].map(|mark| text.matches(mark).count());
    let marked = |count| text.contains(['年', '년']) || marks.iter().any(|&own| own >= count);
    let sure = |year, month, day| Some([serial(year, month, day); 2]);
    match (&numbers[..], named.as_deref()) {
        (&[year], Some(month)) if year.len() == 4 => sure(year, month, "1"),
        (&[year, day], Some(month)) if year.len() == 4 => sure(year, month, day),
        (&[day, year], Some(month)) => sure(year, month, day),
        (&[year, month] | &[month, year], None)
            if year.len() == 4 && month.len() == 2 && marked(1) && !text.contains('.') =>
        {
            sure(year, month, "1")
        }
        (&[year, month, day], None) if year.len() == 4 && marked(2) => sure(year, month, day),
        // Versions and codes, such as 1.2.10, have no slash and no padding.
        (&[a, b, year], None)
            if marked(2) && (year.len() == 4 || text.contains('/') || a.len() + b.len() == 4) =>
        {
            Some([serial(year, b, a), serial(year, a, b)])
        }
        _ => None,
    }
}

fn serial(year: &str, month: &str, day: &str) -> Option<f64> {
    let year = match (year.len(), year.parse().ok()?) {
        // As spreadsheets have it.
        (2, short @ ..30) => 2000 + short,
        (2, short) => 1900 + short,
        (4, full @ 1500..2500) => full,
        _ => return None,
    };
    let part = |digits: &str| digits.parse().ok().filter(|_| digits.len() <= 2);
    let date = NaiveDate::from_ymd_opt(year, part(month)?, part(day)?)?;
    Some(f64::from(date.to_epoch_days()) + UNIX_EPOCH)
}

/// The moment that a number stands for, with its time unless that is midnight.
pub(crate) fn moment(days: f64) -> Option<String> {
    let millis = ((days - UNIX_EPOCH) * DAY_SECONDS * 1e3).round();
    let moment = DateTime::from_timestamp_millis(millis as i64)?;
    let text = moment.naive_utc().to_string();
    let is_plausible = (-146_000.0..219_000.0).contains(&days);
    is_plausible.then(|| text.trim_end_matches(" 00:00:00").to_owned())
}

/// The day that a number stands for, as in `2024-03-01`.
pub(crate) fn iso(days: f64) -> Option<String> {
    NaiveDate::from_epoch_days((days - UNIX_EPOCH).floor() as i32).map(|date| date.to_string())
}
