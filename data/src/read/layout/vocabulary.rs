//! The usual names of columns. Case, accents, spaces and punctuation play no part in a match.

use super::names::Fit::{self, *};
use super::names::Role::{self, *};

/// Each role's names in English, and in other languages.
pub const NAMES: [(Role, Fit, &str, &str); 21] = [
    (Open, Exact, "open", ""),
    (High, Exact, "high", ""),
    (Low, Exact, "low", ""),
    (Close, Exact, "close", ""),
    (Volume, Exact, "volume", ""),
    (
        Open,
        Usual,
        "o opening openprice first",
        "eröffnung eröffnungskurs erster ersterkurs anfangskurs ouverture ouv ouvert douverture \
         premier apertura abertura openingskoers otwarcie öppning öppningskurs öppen åpning \
         åpningskurs åbning åbningskurs åben avaus avauskurssi otevření nyitó deschidere açılış \
         άνοιγμα открытие откр открытия відкриття 开盘 开盘价 始値 시가",
    ),
    (
        High,
        Usual,
        "h hi highest highprice max maximum",
        "hoch höchst höchster höchstkurs tageshoch haut plushaut máximo máxima máx alto alta \
         massimo hoog hoogste najwyższy maks maksimum högst högsta høy høyeste høj højeste ylin \
         korkein nejvyšší maxim yüksek enyüksek υψηλό максимум макс 最高 最高价 高値 고가",
    ),
    (
        Low,
        Usual,
        "l lo lowest lowprice min minimum",
        "tief tiefst tiefster tiefstkurs tagestief bas plusbas mínimo mínima bajo baixa laag \
         laagste najniższy lägst lägsta lav laveste alin nejnižší minim düşük endüşük χαμηλό \
         минимум мин 最低 最低价 安値 저가",
    ),
    (
        Close,
        Usual,
        "c closing closeprice closelast",
        "schluss schlusskurs clôture clot fermeture cierre fechamento fecho chiusura slot \
         slotkoers sluiting zamknięcie stängning stängningskurs slutkurs sluttkurs lukkekurs luk \
         päätös päätöskurssi závěr zavření záró închidere kapanış κλείσιμο закрытие закр закрытия \
         закриття 收盘 收盘价 終値 종가",
    ),
    (
        Close,
        Loose,
        "last lastprice ltp lasttraded settle settlement",
        "zuletzt letzter dernier último laatste ostatnio ostatni senaste siste sidste viimeisin \
         şimdi son",
    ),
    (
        Close,
        Vague,
        "price value rate nav level mid",
        "kurs preis wert cours prix valeur precio preço valor cotação prezzo valore koers cena \
         pris hinta fiyat цена",
    ),
    (AdjustedClose, Exact, "adjclose adjustedclose closeadj", ""),
    (
        Volume,
        Usual,
        "v vol volumes realvolume basevolume volumefrom totalvolume sharestraded",
        "volumen stück stücke stückzahl volumi wolumen wol volym volum volyymi objem hacim hac \
         όγκος объём обсяг 成交量 出来高 거래량",
    ),
    (
        Volume,
        Loose,
        "tickvol tickvolume volumeto quotevolume quantity qty tottrdqty shares",
        "umsatz quantité titres quantidade quantità cantidad aantal",
    ),
    (Time, Exact, "opentime timeopen opendate starttime timestart start begin periodstart", ""),
    (
        Time,
        Usual,
        "time date datetime timestamp t ts dt mts unix epoch utc gmt hour dtyyyymmdd yyyymmdd hhmmss",
        "datum zeit uhrzeit zeitpunkt zeitstempel heure fecha hora data ora orario tijd czas \
         godzina dato tid päivämäärä pvm aika čas idő tarih saat zaman ημερομηνία дата время 日期 \
         时间 日付 날짜",
    ),
    (Time, Vague, "day week month year period index", "tag monat jahr jour séance dia giorno dag"),
    (Time, Loose, "closetime timeclose endtime end expiry expiration", ""),
    (Symbol, Exact, "symbol ticker", ""),
    (
        Symbol,
        Usual,
        "sym tic pair instrument tradingsymbol tickersymbol symbolid instrumentid tscode isin secid",
        "wkn symbole símbolo тикер",
    ),
    (Symbol, Loose, "name code asset stock security coin contract", "nom nombre nome código"),
];

/// Words that add nothing beside a role's own: `Close price`, `Cours de clôture`.
pub const FILLERS: &str =
    "price prices px kurs cours prix precio preco prezzo koers tsena de du di d of the";

/// Pairs of columns that add up to the volume.
pub const SIDES: [[&str; 2]; 2] =
    [["up upvol upvolume", "down downvol downvolume"], ["buyvol buyvolume", "sellvol sellvolume"]];

pub const ADJUSTED: &str =
    "adj adjusted bereinigt bereinigter ajuste ajustee ajustado ajustada aggiustata rettificata";

/// Words that make a column something other than the bar's own price or volume.
pub const DERIVED: &str = "prev previous prior pre next yesterday vortag anterior veille 52 52w \
    52wk wk ytd ath change chg pct percent return returns ret diff delta ratio log lag interest \
    int oi avg average mean ma sma ema wma rsi band weighted implied taker maker buy sell up down \
    deliverable signal pred predicted forecast";

/// Words that make a time something other than the bar's opening.
pub const NOT_THE_OPENING: &str =
    "close closing end high low last expiry expiration maturity update updated created ex";
