//! The words that appear in dates: months, weekdays and zones.

use std::collections::HashMap;
use std::sync::LazyLock;

/// English, German, French, Spanish, Portuguese, Italian, Dutch, the Nordic languages, Polish,
/// Turkish and Russian. Any start of three letters or more stands for the name.
const MONTHS: [&str; 12] = [
    "january januar jänner janvier enero janeiro gennaio januari styczeń stycznia ocak январь января",
    "february februar février febrero fevereiro febbraio februari luty lutego şubat февраль февраля",
    "march märz maerz mrz mars marzo março maart mrt marts marzec marca mart март марта",
    "april avril abril aprile kwiecień kwietnia nisan апрель апреля",
    "may mai mayo maio maggio mei maj maja mayıs май мая",
    "june juni juin junio junho giugno czerwiec czerwca haziran июнь июня",
    "july juli juillet julio julho luglio lipiec lipca temmuz июль июля",
    "august août agosto augustus augusti sierpień sierpnia ağustos август августа",
    "september septembre septiembre setembro settembre wrzesień września eylül сентябрь сентября",
    "october oktober octobre octubre outubro ottobre październik października ekim октябрь октября",
    "november novembre noviembre novembro listopad listopada kasım ноябрь ноября",
    "december dezember décembre diciembre dezembro dicembre desember grudzień grudnia aralık \
     декабрь декабря",
];

const WEEKDAYS: &str = "monday tuesday wednesday thursday friday saturday sunday montag dienstag \
    mittwoch donnerstag freitag samstag sonntag lundi mardi mercredi jeudi vendredi samedi \
    dimanche lunes martes miércoles jueves viernes sábado domingo segunda terça quarta quinta \
    sexta feira lunedì martedì mercoledì giovedì venerdì sabato domenica maandag dinsdag woensdag \
    donderdag vrijdag zaterdag zondag";

/// Ordinal endings, and the small words of `2 de enero de 2024 at 9:30`.
const FILLERS: &str = "st nd rd th er º de del of at um à г r uhr 年 月 日 년 월 일";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Word {
    Month(u8),
    /// Adds nothing to the date.
    Filler,
}

/// `None` marks a start that two months share.
static WORDS: LazyLock<HashMap<String, Option<Word>>> = LazyLock::new(|| {
    let starts = |names: &str, shortest: usize| -> Vec<String> {
        let names = names.split_whitespace().map(fold);
        names.flat_map(|name| (shortest..=name.len()).map(move |end| name[..end].into())).collect()
    };
    let mut words = HashMap::new();
    for (month, names) in (1..).zip(MONTHS) {
        for start in starts(names, 3) {
            let word = words.entry(start).or_insert(Some(Word::Month(month)));
            *word = word.filter(|&word| word == Word::Month(month));
        }
    }
    for filler in starts(WEEKDAYS, 2).into_iter().chain(FILLERS.split(' ').map(fold)) {
        words.entry(filler).or_insert(Some(Word::Filler));
    }
    words
});

fn fold(word: &str) -> String {
    let plain = deunicode::deunicode(word);
    plain
        .chars()
        .filter(char::is_ascii_alphabetic)
        .map(|letter| letter.to_ascii_lowercase())
        .collect()
}

impl Word {
    pub fn of(word: &[u8]) -> Option<Self> {
        // English abbreviations are so common that they skip the folding.
        let is_english = |names: &&str| names.as_bytes()[..3].eq_ignore_ascii_case(word);
        match MONTHS.iter().position(is_english) {
            Some(month) => Some(Self::Month(month as u8 + 1)),
            None => *WORDS.get(&fold(str::from_utf8(word).ok()?))?,
        }
    }
}

/// The hours east of UTC for an abbreviation with one meaning. `CST`, `IST` and `BST` have several.
pub fn zone_hours(abbreviation: &[u8]) -> Option<i32> {
    Some(match abbreviation {
        b"WET" => 0,
        b"WEST" | b"CET" | b"MEZ" => 1,
        b"CEST" | b"MESZ" | b"EET" | b"SAST" => 2,
        b"EEST" => 3,
        b"HKT" | b"SGT" => 8,
        b"JST" | b"KST" => 9,
        b"AEST" => 10,
        b"AEDT" => 11,
        b"EDT" => -4,
        b"EST" | b"CDT" => -5,
        b"MDT" => -6,
        b"MST" | b"PDT" => -7,
        b"PST" => -8,
        _ => return None,
    })
}
