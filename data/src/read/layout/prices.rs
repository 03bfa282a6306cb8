//! Which columns hold the prices and the volume, by their names.

use super::vocabulary::SIDES;
use super::{Content, Fit, Layout, Role, Sniffer, is_listed, mentions, words};
use crate::error::refusal;
use crate::text::{quote, quote_some};
use crate::{Mention, Message, Result, message};

impl Sniffer<'_> {
    pub(super) fn prices(&self, layout: &mut Layout) -> Result<()> {
        self.keep_symbols_columns(layout);
        let mut found = [None; 4];
        for (at, role) in Role::PRICES.into_iter().enumerate() {
            found[at] = self.best(role, found[0], layout)?;
        }
        let [open, high, low, mut close] = found;
        layout.range = [open, high, low];
        // One loosely named column, such as `max_drawdown` beside `close`, is not the high.
        let is_qualified = |at: usize| self.meanings[at].is_some_and(|it| it.fit == Fit::Qualified);
        if let [only] = layout.range.into_iter().flatten().collect::<Vec<_>>()[..]
            && is_qualified(only)
            && self.free().any(|at| at == only)
            && close.is_some_and(|close| !is_qualified(close))
        {
            layout.range = [None; 3];
        }
        layout.adjusted = self.best(Role::AdjustedClose, None, layout)?;
        layout.adjusted = layout.adjusted.or_else(|| self.named_adjusted(close?, layout));
        layout.volumes = self.claims(Role::Volume, layout);
        layout.sides = self.sides(layout);

        // An adjusted close goes only with adjusted prices, or with none.
        let is_adjusted = |at: usize| self.meanings[at].is_some_and(|it| it.fit == Fit::Adjusted);
        if layout.range.into_iter().flatten().all(is_adjusted)
            && (close.is_none() || (layout.range != [None; 3] && !layout.is_chosen))
        {
            close = layout.adjusted.or(close);
            layout.adjusted = layout.adjusted.filter(|_| self.options.adjust);
        }
        // It adjusts the file's own close, and not another column that was chosen as the close.
        if layout.is_chosen
            && !self.columns.settles(Role::AdjustedClose)
            && self.free().any(|at| self.fit(at, Role::Close) == Some(Fit::Exact))
            && let Some(at) = layout.adjusted.take()
        {
            layout.notes.push(message! {
                "another close was chosen, so ", quote(&layout.names[at]), " was not used; it is with ",
                Mention::example("columns", format!("adj_close={}", at + 1)),
            });
        }
        match close {
            Some(close) => layout.close = close,
            None if layout.range == [None; 3] => return self.guess(layout),
            None => return Err(lacks(Role::Close, layout)),
        }
        if layout.range != [None; 3] || (!layout.is_chosen && self.has_unnamed_range(layout)) {
            let mut roles = Role::PRICES.into_iter().zip(layout.range);
            if let Some((role, _)) =
                roles.find(|&(role, at)| at.is_none() && !self.columns.settles(role))
            {
                return Err(lacks(role, layout));
            }
        }
        layout.is_foreign =
            layout.prices().any(|at| self.meanings[at].is_some_and(|it| it.is_foreign));
        Ok(())
    }

    /// R's `adjusted` beside `close`, or `SPY.Adjusted` beside `SPY.Close`, unless it is a flag.
    fn named_adjusted(&self, close: usize, layout: &Layout) -> Option<usize> {
        let mut name = words(&self.names[close]);
        *name.last_mut()? = "adjusted".into();
        let is_flag = |at| self.body.filled(at).all(|cell| ["0", "1"].contains(&&*cell.text()));
        let is_it = |&at: &usize| {
            layout.numeric.contains(&at) && words(&self.names[at]) == name && !is_flag(at)
        };
        self.free().find(is_it).filter(|_| !self.columns.settles(Role::AdjustedClose))
    }

    fn sides(&self, layout: &Layout) -> Option<[usize; 2]> {
        let named = |names: &str| {
            layout
                .numeric
                .iter()
                .copied()
                .find(|&at| is_listed(names, &words(&self.names[at]).concat()))
        };
        let sides = SIDES.iter().find_map(|[up, down]| Some([named(up)?, named(down)?]));
        sides.filter(|_| !self.columns.settles(Role::Volume))
    }

    /// A column's name with the rest of its header.
    fn label(&self, column: usize) -> String {
        format!("{} {}", self.names[column], self.groups[column]).trim().into()
    }

    /// Where the header names the wanted symbol, leaves out the columns of the others.
    fn keep_symbols_columns(&self, layout: &mut Layout) {
        let Some(symbol) = &self.options.symbol else { return };
        let is_its = |at: &usize| mentions(&self.label(*at), symbol);
        let is_price = |at: &usize| self.meanings[*at].is_none_or(|it| it.role != Role::Volume);
        let has_symbol_column = self.free().any(|at| self.fit(at, Role::Symbol).is_some());
        if !has_symbol_column && layout.numeric.iter().any(|at| is_its(at) && is_price(at)) {
            layout.numeric.retain(is_its);
            layout.used_symbol = true;
        }
    }

    /// The columns whose names fit a role, best first.
    fn claims(&self, role: Role, layout: &Layout) -> Vec<(usize, Fit)> {
        if self.columns.settles(role) {
            return self.chosen(role).map(|column| (column, Fit::Exact)).into_iter().collect();
        }
        let is_open_to_it = |at: usize, fit: Fit| {
            let is_unreadable = self.body.contents[at] == Content::Words && fit <= Fit::Usual;
            let is_time = layout.time.is_some_and(|time| time.date == at);
            layout.numeric.contains(&at) || (is_unreadable && !layout.used_symbol && !is_time)
        };
        let claims = self.free().filter_map(|at| Some((at, self.fit(at, role)?)));
        let mut claims: Vec<_> = claims.filter(|&(at, fit)| is_open_to_it(at, fit)).collect();
        claims.sort_by_key(|&(at, fit)| (self.body.contents[at] == Content::Words, fit));
        claims
    }

    fn best(&self, role: Role, open: Option<usize>, layout: &Layout) -> Result<Option<usize>> {
        let mut claims = self.claims(role, layout);
        // Beside a plain `Open`, `Last` is a likelier close than `Close something`.
        let is_plain =
            open.and_then(|at| self.fit(at, Role::Open)).is_some_and(|fit| fit <= Fit::Usual);
        if is_plain && claims.iter().any(|&(_, fit)| fit == Fit::Loose) {
            claims.retain(|&(_, fit)| fit != Fit::Qualified);
        }
        let Some(&(first, best)) = claims.first() else { return Ok(None) };
        let is_rival = |&(at, fit): &(usize, Fit)| {
            let is_copy = self.groups[at] == self.groups[first]
                && self.body.cells(at).eq(self.body.cells(first));
            let is_blank = self.body.contents[at] != Content::Number
                && (self.groups[at].is_empty() || self.groups[at] == self.groups[first]);
            fit == best && (at == first || !(is_copy || is_blank))
        };
        claims.retain(is_rival);
        if claims.len() == 1 || (role == Role::AdjustedClose && self.options.no_adjust) {
            return Ok(Some(first));
        }
        let labels = quote_some(claims.iter().map(|&(at, _)| self.label(at)));
        let key = role.key();
        Err(refusal! {
            "{labels} could each be the {key}; if they belong to several symbols, choose one with ",
            Mention::named("symbol"), ", or else name the column, as in ",
            Mention::example("columns", format!("{key}={}", first + 1)),
        })
    }
}

fn lacks(role: Role, layout: &Layout) -> crate::Error {
    let key = role.key();
    let otherwise = match (role, layout.adjusted) {
        (Role::Close, Some(at)) => {
            message!(" (", quote(&layout.names[at]), " may not match the other prices)")
        }
        (Role::Close, None) => Message::default(),
        _ => message!(", or go without by ", Mention::example("columns", format!("{key}=none"))),
    };
    let names = quote_some(&layout.names);
    refusal!(
        "expected a column for the {key} among {names}; name it with ",
        Mention::example("columns", format!("{key}=NAME")),
        otherwise
    )
}
