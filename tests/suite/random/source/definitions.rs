//! The `let`s, variables and functions of a random strategy.

use super::Writer;

#[derive(Clone)]
pub struct Name {
    pub text: String,
    /// An `on` may read it.
    of_market: bool,
    is_variable: bool,
    /// It mostly stays near the price.
    is_price: bool,
}

/// Each takes a series and a length.
#[derive(Clone)]
pub struct Function {
    name: String,
    /// An `on` may call it.
    of_market: bool,
}

impl Writer<'_> {
    pub fn binding(&mut self, name: String) -> String {
        let line = format!("let {name} = {}", self.value(2));
        self.names.push(Name {
            text: name,
            of_market: self.in_on,
            is_variable: false,
            is_price: false,
        });
        line
    }

    /// The lines of a function or a variable, or more for those that there are.
    pub fn definition(&mut self, index: usize) -> Vec<String> {
        match self.dice.below(6) {
            0..2 => self.function(format!("fun{index}")),
            2 => [self.binding(format!("w{index}"))].into_iter().chain(self.assignment()).collect(),
            _ => self.variable(format!("s{index}")),
        }
    }

    fn variable(&mut self, name: String) -> Vec<String> {
        if !self.allows("var") {
            return vec![self.binding(name)];
        }
        let is_price = self.dice.chance(0.6);
        let start = if is_price { self.price(1) } else { self.value(1) };
        let mut lines = vec![format!("var {name} = {start}")];
        let variable = Name { text: name, of_market: self.in_on, is_variable: true, is_price };
        self.names.push(variable.clone());
        lines.extend((0..self.dice.pick(&[0, 1, 1, 1, 2, 3])).map(|_| self.assign(&variable)));
        lines
    }

    /// To any variable in sight.
    pub fn assignment(&mut self) -> Option<String> {
        let variables: Vec<_> =
            self.names.iter().filter(|name| name.is_variable).cloned().collect();
        let variable = (!variables.is_empty()).then(|| self.dice.pick(&variables))?;
        Some(self.assign(&variable))
    }

    fn assign(&mut self, variable: &Name) -> String {
        let outer = std::mem::replace(&mut self.in_on, variable.of_market);
        let own = self.read(variable);
        let value = match (variable.is_price, self.dice.below(5)) {
            (true, 0) => format!("max({own}, {})", self.price(1)),
            (true, 1) => format!("{own} + 0.25 * ({} - {own})", self.price(1)),
            (true, 2) => format!("0.5 * (close + sma({own}, {}))", self.length()),
            (true, _) => self.price(2),
            (false, 0) => format!("{own} + 1"),
            (false, 1) => format!("if({}, {own} + {}, 0)", self.test(0), self.leaf()),
            (false, _) => self.value(2),
        };
        let when = self.dice.chance(0.5).then(|| format!(" when {}", self.test(0)));
        self.in_on = outer;
        format!("{} := {value}{}", variable.text, when.unwrap_or_default())
    }

    fn function(&mut self, name: String) -> Vec<String> {
        let (outer, of_market) = (self.names.clone(), self.in_on);
        // Its `x` may read trade state, and then no `on` may read that. Its `n` hides the param.
        self.names.retain(|name| !name.is_variable);
        self.names.push(Name { text: "x".into(), of_market, is_variable: false, is_price: false });
        let mut lines = Vec::new();
        if self.dice.chance(0.7) {
            lines.push(format!("def {name}(x, n) {{"));
            lines.extend(self.dice.chance(0.5).then(|| self.binding("a".into())));
            lines.extend(self.variable("b".into()));
            lines.push(format!("return {} + sma(x, n) - b\n}}", self.value(1)));
        } else {
            lines.push(format!("def {name}(x, n) = x[n] - {}", self.value(2)));
        }
        self.names = outer;
        self.functions.push(Function { name, of_market });
        lines
    }

    /// Now and then, a call of one of the strategy's functions.
    pub fn own_call(&mut self, series: impl FnOnce(&mut Self) -> String) -> Option<String> {
        let fits = |function: &&Function| function.of_market || !self.in_on;
        let choices: Vec<_> = self.functions.iter().filter(fits).cloned().collect();
        if choices.is_empty() || !self.dice.chance(0.12) {
            return None;
        }
        let function = self.dice.pick(&choices);
        let outer = (self.in_indicator, self.in_on);
        (self.in_indicator, self.in_on) = (true, self.in_on || function.of_market);
        let x = series(self);
        (self.in_indicator, self.in_on) = outer;
        Some(format!("{}({x}, {})", function.name, self.either("n", &["1", "3", "8", "33"])))
    }

    /// A read of any name in sight.
    pub fn name(&mut self) -> Option<String> {
        self.any_name(|_| true)
    }

    pub fn price_name(&mut self) -> Option<String> {
        self.any_name(|name| name.is_price)
    }

    fn any_name(&mut self, wanted: impl Fn(&Name) -> bool) -> Option<String> {
        let fits = |name: &&Name| wanted(name) && (name.of_market || !self.in_on);
        let choices: Vec<_> = self.names.iter().filter(fits).cloned().collect();
        let name = (!choices.is_empty()).then(|| self.dice.pick(&choices))?;
        Some(self.read(&name))
    }

    fn read(&mut self, name: &Name) -> String {
        match self.dice.below(6) {
            0 if name.is_variable => format!("{}[1]", name.text),
            1 if name.is_variable => format!("{}[{}]", name.text, self.length()),
            _ => name.text.clone(),
        }
    }
}
