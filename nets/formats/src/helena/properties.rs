//! Helena's state properties and LTL properties.

use petrace_model::{Condition, Query};

use super::lexer::Lexer;
use super::parser::Parser;
use crate::properties::Formula;
use crate::{Logic, Model, Properties, Property, Reader, Recovered, Result, Site, Source, suggest};

/// The loosest first, as Helena has them: `a and b => c` is `a and (b => c)`. Each groups to the left.
const INFIXES: [&str; 5] = ["or", "and", "=>", "<=>", "until"];
/// `<=>` copies its operands, so that each may double a formula.
const MOST_EQUIVALENCES: usize = 12;

pub const KEYWORDS: [&str; 12] = [
    "accept", "and", "deadlock", "false", "ltl", "not", "or", "property", "reject", "state", "true", "until",
];

pub fn opens(source: &Source) -> bool {
    let reader = Reader::default();
    let opening: Vec<_> =
        Lexer::new(source, &reader).map_while(Result::ok).take(4).map(|each| each.text).collect();
    matches!(opening[..], ["state" | "ltl", "property", _, ":"])
        || super::is_named_as_properties(source.name())
}

pub fn read(source: &Source, model: &Model) -> Recovered<Properties> {
    let parameters = model.listing.as_ref().map(|listing| listing.parameters.clone()).unwrap_or_default();
    let reader = Reader { parameters, ..Reader::default() };
    let parser = Parser::new(source, &mut Lexer::new(source, &reader));
    let mut reading = Reading { parser, model, equivalences: 0 };
    let mut value = Properties::default();
    while reading.parser.has_more() {
        let start = reading.parser.at;
        match reading.property() {
            Ok(property) => value.properties.push(property),
            Err(error) => {
                let parser = &mut reading.parser;
                parser.errors.push(error);
                parser.at = start + 1;
                while parser.has_more() && parser.ahead(1).text != "property" {
                    parser.take();
                }
            }
        }
    }
    Recovered { value, errors: reading.parser.errors }
}

struct Reading<'s> {
    parser: Parser<'s>,
    model: &'s Model,
    equivalences: usize,
}

impl Reading<'_> {
    fn property(&mut self) -> Result<Property> {
        self.parser.example =
            "write `state property a: reject deadlock; accept p;` or `ltl property b: [] (p => <> q);`";
        let first = self.parser.peek();
        if !self.parser.eat("state") && !self.parser.eat("ltl") {
            return Err(self.parser.unexpected("`state` or `ltl`"));
        }
        let name = self.parser.between("property", ":", Parser::name)?.text.to_owned();
        let (query, logic) = if first.text == "state" {
            let mut fine = vec![!self.clause("reject")?];
            while self.parser.peek().text == "accept" {
                fine.push(self.clause("accept")?);
            }
            (Some(Query::Invariant(Condition::any(fine))), Logic::Ctl)
        } else {
            self.equivalences = 0;
            let formula = self.formula(0, 0)?;
            self.parser.expect(";")?;
            (formula.ltl_query(), Logic::Ltl)
        };
        let site = Some(Site::new(self.parser.source, self.parser.since(first.start)));
        Ok(Property {
            name,
            query: query.ok_or_else(|| self.parser.unexpected("a formula of LTL"))?,
            logic,
            site,
        })
    }

    fn clause(&mut self, keyword: &str) -> Result<Condition> {
        self.parser.expect(keyword)?;
        let condition = self.atom()?;
        self.parser.expect(";").map(|()| condition)
    }

    fn formula(&mut self, loosest: usize, mut depth: usize) -> Result<Formula> {
        let mut left = self.operand(depth)?;
        while let Some(level) = INFIXES.iter().position(|&each| each == self.parser.peek().text)
            && level >= loosest
        {
            let operator = self.parser.take();
            depth +=
                usize::from(!matches!(operator.text, "and" | "or") || !matches!(left, Formula::State(_)));
            self.equivalences += usize::from(operator.text == "<=>");
            if self.equivalences > MOST_EQUIVALENCES {
                let help = "declare a part of the formula as a proposition of the net";
                return Err(self.parser.source.error(operator.span(), "this is one `<=>` too many", help));
            }
            let right = self.formula(level + 1, depth + 1)?;
            left = match operator.text {
                "or" => Formula::any(vec![left, right]),
                "and" => Formula::all(vec![left, right]),
                "=>" => Formula::any(vec![!left, right]),
                "<=>" => left.iff(right),
                _ => Formula::Until(left.into(), right.into()),
            };
        }
        Ok(left)
    }

    fn operand(&mut self, depth: usize) -> Result<Formula> {
        if depth > super::MAX_NESTING / 4 {
            let help = "declare a part of the formula as a proposition of the net";
            return Err(self.parser.source.error(
                self.parser.peek().span(),
                "this formula nests too deep",
                help,
            ));
        }
        Ok(if self.parser.eat("not") {
            !self.operand(depth + 1)?
        } else if self.parser.eat("[]") {
            Formula::Globally(self.operand(depth + 1)?.into())
        } else if self.parser.eat("<>") {
            Formula::Finally(self.operand(depth + 1)?.into())
        } else if self.parser.eat("(") {
            let inner = self.formula(0, depth + 1)?;
            self.parser.expect(")").map(|()| inner)?
        } else {
            Formula::State(self.atom()?)
        })
    }

    fn atom(&mut self) -> Result<Condition> {
        let name = self.parser.name()?;
        match name.text {
            _ if let Some(proposition) = self.model.proposition(name.text) => Ok(proposition),
            "deadlock" => Ok(Condition::Deadlock),
            "true" | "false" => Ok(Condition::Constant(name.text == "true")),
            unknown => {
                let otherwise = format!("declare it in the net: `proposition {unknown}: p'card > 0;`");
                let help = suggest(unknown, self.model.proposition_names().chain(["deadlock"]), &otherwise);
                Err(self.parser.source.error(
                    name.span(),
                    format!("the net has no proposition `{unknown}`"),
                    help,
                ))
            }
        }
    }
}
