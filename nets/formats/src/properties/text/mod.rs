//! The property language of `.props` files and `-q`, as docs/properties.md describes it, and the formulas of
//! LoLA and TAPAAL, which differ from it only as a [`Dialect`] does.

mod dialect;
mod expression;
mod instances;
mod markings;
mod operands;
mod scanner;
mod statements;
mod tokens;
mod vocabulary;

use petrace_model::Query;

use self::dialect::Dialect;
use self::expression::Parser;
use self::scanner::Scanner;
use self::tokens::Token;
pub use self::tokens::{KEYWORDS, is_infix_word, spell};
pub use self::vocabulary::Vocabulary;
use super::{Logic, Properties};
use crate::{Diagnostic, MOST_ERRORS, Model, Recovered, Result, Source};

/// Those that only follow from an earlier error are not reported, but take as long to find.
const MOST_FAILED_STATEMENTS: usize = 300;

/// Reads the text in the likelier of our dialect and LoLA's, or in the other if only that one fits.
/// Adds its definitions to `vocabulary`.
pub fn read(source: &Source, vocabulary: &mut Vocabulary) -> Recovered<Properties> {
    let [likelier, other] = Dialect::candidates(source);
    let read = statements(Scanner::new(source, likelier, vocabulary));
    if read.errors.is_empty() {
        return read;
    }
    let otherwise = statements(Scanner::new(source, other, vocabulary));
    if otherwise.errors.is_empty() { otherwise } else { read }
}

pub fn read_lola(source: &Source, start: usize, vocabulary: &mut Vocabulary) -> Recovered<Properties> {
    let mut scanner = Scanner::new(source, Dialect::Lola, vocabulary);
    scanner.position = start;
    statements(scanner)
}

pub fn read_tapaal(source: &Source, preferred: Logic, model: &Model) -> Result<(Query, Logic)> {
    let mut vocabulary = Vocabulary::new(model);
    let mut scanner = Scanner::new(source, Dialect::Tapaal, &mut vocabulary);
    let read = Parser::new(&mut scanner).temporal(preferred)?;
    match scanner.peek()? {
        (Token::End, _) => Ok(read),
        (_, span) => {
            Err(scanner.unexpected(span, "an operator", "write the query in a `.props` file instead"))
        }
    }
}

fn statements(mut scanner: Scanner) -> Recovered<Properties> {
    let mut all = Recovered::<Properties>::default();
    let mut failed = 0;
    while !scanner.at_end() && all.errors.len() < MOST_ERRORS && failed < MOST_FAILED_STATEMENTS {
        let start = scanner.start();
        (scanner.position, scanner.shadowed) = (start, None);
        let read = Parser::new(&mut scanner).statement(&mut all.value);
        let Err(error) = read.and_then(|()| end_statement(&mut scanner)) else { continue };
        failed += 1;
        if all.errors.is_empty() || !follows_from_earlier(&error, &scanner) {
            all.errors.push(error);
        }
        if scanner.dialect.is_lola() {
            break;
        }
        scanner.position = start;
        skip_statement(&mut scanner);
    }
    let file = scanner.source.name();
    all.value.mentions = scanner.mentions.into_iter().map(|mention| (file.to_owned(), mention)).collect();
    all
}

fn end_statement(scanner: &mut Scanner) -> Result<()> {
    let (token, span) = scanner.peek()?;
    let mut ended = scanner.eat(&Token::Punctuation(';'))? || token == Token::End || scanner.at_new_line();
    if scanner.dialect.is_lola() {
        ended |= scanner.eat(&Token::Punctuation(':'))? || dialect::opens_task(scanner.text(span.clone()));
    }
    if ended {
        return Ok(());
    }
    let help = "join the two with an operator, or put `;` between them";
    Err(scanner.unexpected(span, "an operator or the end of the statement", help))
}

fn follows_from_earlier(error: &Diagnostic, scanner: &Scanner) -> bool {
    error.span().is_some_and(|span| scanner.vocabulary.ill_defined.contains(scanner.text(span)))
}

/// Goes from the start of a statement that has an error to its likely end.
fn skip_statement(scanner: &mut Scanner) {
    loop {
        let is_incomplete = match scanner.take() {
            Ok((Token::End | Token::Punctuation(';'), _)) => return,
            Ok((token, _)) => {
                matches!(token, Token::Infix(_) | Token::Prefix(_) | Token::Punctuation('(' | ',' | ':'))
            }
            Err(_) => {
                let rest = scanner.rest_at(scanner.start());
                scanner.position = scanner.start() + rest.find(['\n', '\r']).unwrap_or(rest.len());
                false
            }
        };
        if scanner.at_new_line() {
            let continues = match scanner.peek() {
                Ok((Token::Infix(_) | Token::Punctuation(')' | ']' | ','), _)) => true,
                Ok((_, span))
                    if ["let", "final", "allow", "weak", "strong"].contains(&scanner.text(span.clone())) =>
                {
                    false
                }
                _ => is_incomplete,
            };
            if !continues {
                return;
            }
        }
    }
}
