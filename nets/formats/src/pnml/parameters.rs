//! A model's named numbers, which `-D` may set, and the integer expressions that use them.

use petrace_model::{HashMap, Tokens};

use super::notes::Notes;
use crate::diagnostic::suggest;
use crate::xml::Text;
use crate::{Diagnostic, MAX_DEPTH, Result};

#[derive(Default)]
pub struct Parameters<'s> {
    definitions: HashMap<String, Definition<'s>>,
    /// Only those that the net needs are evaluated: the others may be rates.
    values: HashMap<String, i128>,
}

#[derive(Clone)]
pub enum Definition<'s> {
    Constant(Text<'s>),
    /// One that is meant to be set for each analysis, with the value that it had last.
    Open(Option<Text<'s>>),
}

impl<'s> Parameters<'s> {
    pub fn define(&mut self, name: &Text, definition: Definition<'s>, notes: &mut Notes) -> Result<()> {
        notes.parameters.push(name.to_string());
        self.definitions.insert(name.to_string(), definition).map_or(Ok(()), |_| {
            Err(name.error(format!("`{}` is defined twice", &**name), "keep one of the two"))
        })
    }

    /// A marking or a weight.
    pub fn count(&mut self, text: &Text, notes: &mut Notes) -> Result<Tokens> {
        let value = self.evaluate(text, notes, 0)?;
        Tokens::try_from(value).map_err(|_| {
            text.error(
                format!("this comes to {value}"),
                "a count cannot be negative, and must fit in 64 bits",
            )
        })
    }

    fn evaluate(&mut self, text: &Text, notes: &mut Notes, depth: usize) -> Result<i128> {
        let mut expression = Expression { parameters: self, notes, text, rest: text };
        let value = expression.sum(depth)?;
        if expression.rest.trim().is_empty() { Ok(value) } else { Err(expression.not_understood()) }
    }

    fn value(&mut self, name: &str, used: &Text, notes: &mut Notes, depth: usize) -> Result<i128> {
        if let Some(&value) = self.values.get(name) {
            return Ok(value);
        }
        let definition = self.definitions.get(name).cloned().ok_or_else(|| {
            let help =
                suggest(name, self.definitions.keys().map(String::as_str), "define it, or write a number");
            used.error(format!("the net has no constant `{name}`"), help)
        })?;
        let help = || format!("set it to a whole number with `-D {name}=...`");
        let value = match (notes.reader.parameter(name), definition) {
            (Some(given), _) => given.parse().map_err(|_| {
                used.error(format!("`{name}` counts tokens here, so it cannot be `{given}`"), help())
            })?,
            (None, Definition::Constant(text)) => self.evaluate(&text, notes, depth)?,
            (None, Definition::Open(Some(last))) => {
                let value = self.evaluate(&last, notes, depth)?;
                notes.assume(&format!("{name} = {value}, as last set in the editor"));
                value
            }
            (None, Definition::Open(None)) => {
                return Err(used.error(format!("the parameter `{name}` has no value"), help()));
            }
        };
        self.values.insert(name.to_owned(), value);
        Ok(value)
    }
}

struct Expression<'a, 's, 'n> {
    parameters: &'a mut Parameters<'s>,
    notes: &'a mut Notes<'n>,
    text: &'a Text<'a>,
    rest: &'a str,
}

impl Expression<'_, '_, '_> {
    fn sum(&mut self, depth: usize) -> Result<i128> {
        let mut sum = self.product(depth)?;
        while let Some(sign) = self.take(['+', '-']) {
            let operation = if sign == '+' { i128::checked_add } else { i128::checked_sub };
            sum = operation(sum, self.product(depth)?).ok_or_else(|| self.not_whole())?;
        }
        Ok(sum)
    }

    fn product(&mut self, depth: usize) -> Result<i128> {
        let exactly = |whole: i128, by| whole.checked_div(by).filter(|_| whole % by == 0);
        let mut product = self.factor(depth)?;
        while let Some(sign) = self.take(['*', '/']) {
            let operation = if sign == '*' { i128::checked_mul } else { exactly };
            product = operation(product, self.factor(depth)?).ok_or_else(|| self.not_whole())?;
        }
        Ok(product)
    }

    fn factor(&mut self, depth: usize) -> Result<i128> {
        if depth > MAX_DEPTH {
            let message = "this is defined by itself, or nests too deep";
            return Err(self.text.error(message, "write a number instead"));
        }
        match self.take(['(', '-', '#']) {
            Some('(') => {
                let inner = self.sum(depth + 1)?;
                self.take([')']).map(|_| inner).ok_or_else(|| self.not_understood())
            }
            Some('-') => self.factor(depth + 1)?.checked_neg().ok_or_else(|| self.not_whole()),
            Some(_) => Err(depends_on_marking(self.text)),
            None => {
                let length = self.rest.find(|each: char| !each.is_alphanumeric() && each != '_');
                let (word, rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
                self.rest = rest;
                if word.starts_with(|first: char| !first.is_ascii_digit()) && !rest.starts_with(['[', '(']) {
                    self.parameters.value(word, self.text, self.notes, depth + 1)
                } else {
                    word.parse().map_err(|_| self.not_understood())
                }
            }
        }
    }

    fn take<const N: usize>(&mut self, signs: [char; N]) -> Option<char> {
        self.rest = self.rest.trim_start();
        let sign = self.rest.chars().next()?;
        self.rest = self.rest.strip_prefix(signs)?;
        Some(sign)
    }

    fn not_understood(&self) -> Diagnostic {
        let message = format!("expected a whole number, found `{}`", &**self.text);
        self.text.error(message, "use whole numbers, constants, + - * / and brackets")
    }

    fn not_whole(&self) -> Diagnostic {
        self.text
            .error("this overflows, or divides with a remainder", "write the number that it should come to")
    }
}

pub fn depends_on_marking(text: &Text) -> Diagnostic {
    text.error("a weight that depends on the marking is not supported", "give the arc a constant weight")
}
