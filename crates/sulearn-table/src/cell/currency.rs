//! Telling a currency from any other word beside a number.

use crate::words::is_among;

/// ISO 4217, without the codes that more often stand for words: ALL, CUP and TOP.
const CODES: &str = "\
    AED AFN AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BHD BIF BMD BND BOB BRL BSD BTN BWP BYN BZD \
    CAD CDF CHF CLP CNY COP CRC CVE CZK DJF DKK DOP DZD EGP ERN ETB EUR FJD FKP GBP GEL GHS GIP GMD \
    GNF GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IQD IRR ISK JMD JOD JPY KES KGS KHR KMF KPW KRW KWD \
    KYD KZT LAK LBP LKR LRD LSL LYD MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR MWK MXN MYR MZN NAD NGN \
    NIO NOK NPR NZD OMR PAB PEN PGK PHP PKR PLN PYG QAR RON RSD RUB RWF SAR SBD SCR SDG SEK SGD SHP \
    SLE SOS SRD SSP STN SYP SZL THB TJS TMT TND TRY TTD TWD TZS UAH UGX USD UYU UZS VES VND VUV WST \
    XAF XCD XOF XPF YER ZAR ZMW ZWG";
/// What people and spreadsheets write where there is no sign.
const ABBREVIATIONS: &str = "\
    kr Kr zł Kč Ft lei Lei kn TL Fr SFr Rs Rp RM RMB Ksh KSh Tk Bs Gs S/ FCFA CFA Lekë Euro euro \
    euros руб р грн лв дин ден 円 元 원 บาท đ";

/// The ways of writing one currency. A lone `$` or `kr` is taken to mean one thing throughout.
const SYNONYMS: [&str; 12] = [
    "EUR € Euro euro euros",
    "USD $ US$",
    "GBP £ ￡",
    "JPY ¥ ￥ 円",
    "INR ₹ Rs",
    "BRL R$",
    "PLN zł",
    "RUB ₽ руб р",
    "CHF Fr SFr",
    "CZK Kč",
    "KRW ₩ 원",
    "kr Kr",
];

/// What a currency is called, however it was written. One cell may name it twice, as in `$5 USD`.
pub(super) fn named(before: &str, after: &str) -> String {
    let word = if after.is_empty() { before } else { after };
    let synonyms = SYNONYMS.iter().find(|names| is_among(names, word));
    let usual = synonyms.and_then(|names| names.split(' ').next());
    usual.unwrap_or(word).to_owned()
}

/// Unicode's currency signs.
fn is_sign(c: char) -> bool {
    "$¢£¤¥֏؋৳฿៛﷼￥￦￡".contains(c) || ('\u{20a0}'..='\u{20cf}').contains(&c)
}

/// Whether it is a sign with perhaps a country's letters, as in `R$`, or a code or an abbreviation.
pub(super) fn is_currency(word: &str) -> bool {
    if word.contains(is_sign) {
        let letters = word.trim_matches(is_sign);
        return letters.len() <= 3 && letters.bytes().all(|byte| byte.is_ascii_alphabetic());
    }
    // Most words with a digit beside them are ids, such as R001.
    word.len() > 1 && (is_among(ABBREVIATIONS, word) || is_among(CODES, word))
}
