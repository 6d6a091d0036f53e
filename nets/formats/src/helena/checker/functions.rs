//! Functions, their statements, and the constants that may call them.

use std::mem::take;

use itertools::Itertools;
use petrace_model::{
    Comparison, Function, FunctionId, HashSet, LocalId, Operator, Position, Sort, Statement, Term,
};

use super::terms::Typed;
use super::types::INT;
use super::{Checked, Checker, Role};
use crate::helena::lexer::Token;
use crate::helena::syntax::{self, Branch, Expression, Form};

impl<'s> Checker<'s> {
    pub(super) fn declare_constant(
        &mut self,
        name: Token<'s>,
        sort: Token<'s>,
        value: &Expression<'s>,
    ) -> Checked<()> {
        let sort = self.sort(sort)?;
        let term = match self.value(value, &sort)? {
            term @ Term::Constant(_) => term,
            term if self.pending.is_empty() => Term::Constant(self.settle(&term, &value.span)?),
            // It may call a function whose body comes later, so it becomes a function itself.
            term => {
                let id = self.add_function(name, Vec::new(), sort.clone());
                self.complete(id, vec![Statement::Return(term)]);
                self.apply(Operator::Call(id), Vec::new(), &value.span)
            }
        };
        self.define_constant(name, Typed::exact(term, sort))
    }

    pub(super) fn declare_function(
        &mut self,
        name: Token<'s>,
        function: &syntax::Function<'s>,
    ) -> Checked<()> {
        self.check_distinct(function.parameters.iter().map(|each| each.name))?;
        let parameters: Vec<Sort> =
            function.parameters.iter().map(|each| self.sort(each.sort)).try_collect()?;
        let result = self.sort(function.result)?;
        let id = match self.names.functions.get(name.text).copied() {
            None => self.add_function(name, parameters, result.clone()),
            Some(id) => {
                self.check_fresh(name, !self.pending.contains(&id))?;
                let prototype = &self.data().functions[id];
                if prototype.locals.raw != parameters || prototype.result != result {
                    let message = format!("`{}` was declared with other types", name.text);
                    return Err(self.error(
                        &name.span(),
                        message,
                        "give both the same parameters and result",
                    ));
                }
                id
            }
        };
        self.names.functions.insert(name.text, id);
        let Some(body) = &function.body else {
            if function.is_imported {
                self.names.broken.insert(name.text);
            }
            return Ok(());
        };
        for parameter in &function.parameters {
            self.declare_local(parameter, true)?;
        }
        let body = self.block(body, &result)?;
        self.complete(id, body);
        Ok(())
    }

    fn add_function(&mut self, name: Token, parameters: Vec<Sort>, result: Sort) -> FunctionId {
        let id = self.data().functions.push(Function {
            name: name.text.to_owned(),
            parameters: parameters.len(),
            locals: parameters.into(),
            result,
            body: Vec::new(),
            position: Position(name.start),
        });
        self.pending.push(id);
        id
    }

    fn complete(&mut self, id: FunctionId, body: Vec<Statement>) {
        let locals = take(&mut self.locals);
        let function = &mut self.data().functions[id];
        (function.locals, function.body) = (locals, body);
        self.pending.retain(|&each| each != id);
    }

    pub(super) fn report_missing_bodies(&mut self) {
        for id in take(&mut self.pending) {
            let Function { name, position: Position(at), .. } = self.data().functions[id].clone();
            if !self.names.broken.contains(&*name) {
                let message = format!("the function `{name}` has no body");
                self.errors.push(self.source.error(
                    at..at + name.len(),
                    message,
                    "declare it again, with its body",
                ));
            }
        }
    }

    fn declare_local(&mut self, variable: &syntax::Typed<'s>, is_assignable: bool) -> Checked<LocalId> {
        let sort = self.sort(variable.sort)?;
        let local = self.locals.push(sort.clone());
        let role = if is_assignable { Role::Assignable(local) } else { Role::Fixed };
        self.bind(variable.name, Typed::exact(Term::Local(local), sort), role);
        Ok(local)
    }

    fn block(&mut self, statement: &syntax::Statement<'s>, result: &Sort) -> Checked<Vec<Statement>> {
        self.scoped(|this| this.statement(statement, result))
    }

    fn statement(&mut self, statement: &syntax::Statement<'s>, result: &Sort) -> Checked<Vec<Statement>> {
        use syntax::Statement as Written;
        Ok(vec![match statement {
            Written::Block(inner) => {
                return self.scoped(|this| {
                    inner.iter().map(|each| this.statement(each, result)).flatten_ok().collect()
                });
            }
            Written::Declare { variable, value, is_constant } => {
                let sort = self.sort(variable.sort)?;
                let term = match value {
                    Some(value) => self.value(value, &sort)?,
                    None => self.copy(&Term::Constant(self.first_value(&sort)), &variable.name.span())?,
                };
                if *is_constant && matches!(term, Term::Constant(_)) {
                    self.bind(variable.name, Typed::exact(term, sort), Role::Fixed);
                    return Ok(Vec::new());
                }
                Statement::Assign(self.declare_local(variable, !is_constant)?, term)
            }
            Written::Assign(target, value) => self.assignment(target, value)?,
            Written::If(branches) => self.choice(branches, result, Self::truth)?,
            Written::Case(subject, alternatives) => return self.case(subject, alternatives, result),
            Written::While(condition, body) => Statement::While(
                self.truth(condition)?,
                self.block(body, result)?,
                Position(condition.span.start),
            ),
            Written::For(binders, body) => {
                let (binders, body) =
                    self.scoped(|this| Ok((this.binders(binders)?, this.block(body, result)?)))?;
                return Ok(binders
                    .into_iter()
                    .rev()
                    .fold(body, |body, binder| vec![Statement::For(binder, body)]));
            }
            Written::Return(value) => Statement::Return(self.value(value, result)?),
            Written::Assert(claim) => Statement::Assert(self.truth(claim)?, Position(claim.span.start)),
        }])
    }

    /// `v[i].f := x` is `v := v :: ([i] := v[i] :: (f := x))`.
    fn assignment(&mut self, mut target: &Expression<'s>, value: &Expression<'s>) -> Checked<Statement> {
        let mut value = value.clone();
        while let Form::Select(whole, selector) = &*target.form {
            let form = Form::Update(whole.clone(), selector.clone(), value);
            (value, target) = (Expression { form: form.into(), span: target.span.clone() }, whole);
        }
        let sort = self.guessed(target)?.sort;
        match target.name().and_then(|name| self.meaning(name.text)).map(|meaning| meaning.role) {
            Some(Role::Assignable(local)) => Ok(Statement::Assign(local, self.value(&value, &sort)?)),
            _ => Err(self.error(
                &target.span,
                "this cannot be assigned",
                "assign to a variable of the function, or to a part of one",
            )),
        }
    }

    fn choice(
        &mut self,
        branches: &[Branch<'s>],
        result: &Sort,
        mut condition: impl FnMut(&mut Self, &Expression<'s>) -> Checked<Term>,
    ) -> Checked<Statement> {
        let branch = |(written, body): &Branch<'s>| {
            Ok((
                written.as_ref().map_or(Ok(Term::TRUE), |written| condition(self, written))?,
                self.block(body, result)?,
            ))
        };
        branches.iter().map(branch).try_collect().map(Statement::Choose)
    }

    fn case(
        &mut self,
        subject: &Expression<'s>,
        alternatives: &[Branch<'s>],
        result: &Sort,
    ) -> Checked<Vec<Statement>> {
        let value = self.guessed(subject)?;
        let sort = Sort::Class(self.discrete(&value.sort, &subject.span)?);
        let (local, mut seen) =
            (self.locals.push(if value.is_exact { sort.clone() } else { INT }), HashSet::default());
        let choice = self.choice(alternatives, result, |this, label| {
            let term = this.like(label, &sort)?.term;
            let constant = this.settle(&term, &label.span)?;
            if !seen.insert(constant.clone()) {
                return Err(this.error(
                    &label.span,
                    "an earlier alternative has this value",
                    "merge the two",
                ));
            }
            Ok(Term::compare(Comparison::Equal, Term::Local(local), Term::Constant(constant)))
        })?;
        let term = match self.locals[local] {
            Sort::Class(class) => self.within(value, class, &subject.span),
            _ => value.term,
        };
        Ok(vec![Statement::Assign(local, term), choice])
    }
}
