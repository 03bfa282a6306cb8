//! The files of an account's trades and equity.

use std::path::Path;

use warpsweep::Market;

use super::table::{Cell, Column, Kind, trade_cells, trade_columns};
use super::{Destination, InUse};
use crate::{Account, Caller, Result};

const EQUITY_COLUMNS: [(&str, Kind); 3] =
    [("bar", Kind::Whole), ("time", Kind::Time), ("equity", Kind::F64)];

pub struct AccountFiles {
    trades: Option<Destination>,
    equity: Option<Destination>,
}

impl AccountFiles {
    pub fn check(trades: Option<&Path>, equity: Option<&Path>, in_use: &mut InUse) -> Result<Self> {
        Ok(Self {
            trades: in_use.table("trades", trades)?,
            equity: in_use.table("equity", equity)?,
        })
    }

    pub fn write(self, caller: &dyn Caller, market: &Market, account: Account) -> Result {
        let (bars, column) = (market.bars(), |(name, kind): (&str, Kind)| Column::new(name, kind));
        if self.trades.is_none() && self.equity.is_none() {
            return Ok(());
        }
        // Ctrl-C now waits for the files, and so leaves no draft behind.
        caller.catch_interrupts();
        let Account { trades, equity, .. } = account;
        market.engine().install(|| {
            let mut drafts = Vec::new();
            if let Some(destination) = self.trades {
                let mut file = destination.create(&trade_columns(), &[])?;
                file.append(trades.len(), |index| trade_cells(&trades[index], bars))?;
                drafts.push(file);
            }
            if let Some(destination) = self.equity {
                let mut file = destination.create(&EQUITY_COLUMNS.map(column), &[])?;
                file.append(equity.len(), |index| {
                    let (bar, equity) = (account.bars.start + index, Cell::finite(equity[index]));
                    [Cell::Whole(bar as u64), Cell::Time(bars.time()[bar]), equity]
                })?;
                drafts.push(file);
            }
            drafts.into_iter().try_for_each(|file| file.commit())
        })
    }
}
