//! A net as it is written.

use super::lexer::Token;
use crate::Span;

#[derive(Default)]
pub struct Net<'s> {
    pub name: Option<Token<'s>>,
    pub parameters: Vec<(Token<'s>, i64)>,
    /// Each with its name.
    pub declarations: Vec<(Token<'s>, Declaration<'s>)>,
}

pub enum Declaration<'s> {
    Type(Type<'s>),
    Constant(Token<'s>, Expression<'s>),
    Function(Function<'s>),
    Place(Place<'s>),
    Transition(Box<Transition<'s>>),
    Proposition(Expression<'s>),
    /// It has a syntax error, so that the uses of its name need no error of their own.
    Broken,
}

pub type Bounds<'s> = [Expression<'s>; 2];

pub enum Type<'s> {
    Range(Bounds<'s>),
    Modular(Expression<'s>),
    Enumeration(Vec<Token<'s>>),
    Subtype(Token<'s>, Option<Bounds<'s>>),
    Structure(Vec<Typed<'s>>),
    Vector {
        indices: Vec<Token<'s>>,
        element: Token<'s>,
    },
    /// A list if it has an index, and otherwise a set.
    Container {
        index: Option<Token<'s>>,
        element: Token<'s>,
        capacity: Expression<'s>,
    },
}

/// `int x`.
pub struct Typed<'s> {
    pub sort: Token<'s>,
    pub name: Token<'s>,
}

pub struct Function<'s> {
    pub parameters: Vec<Typed<'s>>,
    pub result: Token<'s>,
    pub body: Option<Statement<'s>>,
    pub is_imported: bool,
}

pub enum Statement<'s> {
    Declare {
        variable: Typed<'s>,
        value: Option<Expression<'s>>,
        is_constant: bool,
    },
    Assign(Expression<'s>, Expression<'s>),
    /// `if`, and each `else if`; the last `else` has no condition.
    If(Vec<Branch<'s>>),
    /// `default` has no label.
    Case(Expression<'s>, Vec<Branch<'s>>),
    While(Expression<'s>, Box<Statement<'s>>),
    For(Vec<Binder<'s>>, Box<Statement<'s>>),
    Return(Expression<'s>),
    Assert(Expression<'s>),
    Block(Vec<Statement<'s>>),
}

pub type Branch<'s> = (Option<Expression<'s>>, Statement<'s>);

#[derive(Default)]
pub struct Place<'s> {
    pub domain: Vec<Token<'s>>,
    pub initial: Option<Label<'s>>,
    pub capacity: Option<Expression<'s>>,
}

#[derive(Default)]
pub struct Transition<'s> {
    pub inputs: Vec<Arc<'s>>,
    pub outputs: Vec<Arc<'s>>,
    pub inhibitors: Vec<Arc<'s>>,
    pub picks: Vec<Binder<'s>>,
    pub lets: Vec<(Typed<'s>, Expression<'s>)>,
    pub guard: Option<Expression<'s>>,
    pub priority: Option<Expression<'s>>,
    pub description: Option<(Token<'s>, Vec<Expression<'s>>)>,
}

pub struct Arc<'s> {
    pub place: Token<'s>,
    pub label: Label<'s>,
}

pub struct Label<'s> {
    pub tuples: Vec<Tuple<'s>>,
    pub span: Span,
}

/// `for (i in t) if (i != x) 2 * <(i, x)>`; `epsilon` has no components.
pub struct Tuple<'s> {
    pub binders: Vec<Binder<'s>>,
    pub condition: Option<Expression<'s>>,
    pub factor: Option<Expression<'s>>,
    pub components: Vec<Expression<'s>>,
    pub span: Span,
}

/// `i in t range 1 .. 3`, where the domain names a type or a place, or is a container.
#[derive(Clone)]
pub struct Binder<'s> {
    pub name: Token<'s>,
    pub domain: Expression<'s>,
    pub bounds: Option<Bounds<'s>>,
}

#[derive(Clone)]
pub struct Expression<'s> {
    pub form: Box<Form<'s>>,
    pub span: Span,
}

#[derive(Clone)]
pub enum Form<'s> {
    Number(i64),
    Name(Token<'s>),
    Unary(&'s str, Expression<'s>),
    Binary(&'s str, Expression<'s>, Expression<'s>),
    /// `and` or `or`, of truths or of sets.
    Junction(&'s str, Vec<Expression<'s>>),
    Conditional([Expression<'s>; 3]),
    /// Or a cast.
    Call(Token<'s>, Vec<Expression<'s>>),
    /// With the symbol that opens it: `{`, `[` or `|`. `empty` is the last, without members.
    Aggregate(&'s str, Vec<Expression<'s>>),
    Select(Expression<'s>, Selector<'s>),
    /// `whole :: (selector := new)`.
    Update(Expression<'s>, Selector<'s>, Expression<'s>),
    Slice(Expression<'s>, Bounds<'s>),
    /// `token->1`.
    Component(Expression<'s>, i64),
    Attribute(Expression<'s>, Token<'s>),
    Iterator(Iterator<'s>),
}

#[derive(Clone)]
pub enum Selector<'s> {
    Field(Token<'s>),
    Indices(Vec<Expression<'s>>),
}

#[derive(Clone)]
pub struct Iterator<'s> {
    pub kind: &'s str,
    pub binders: Vec<Binder<'s>>,
    pub filter: Option<Expression<'s>>,
    pub body: Option<Expression<'s>>,
}

impl<'s> Expression<'s> {
    pub fn name(&self) -> Option<Token<'s>> {
        if let Form::Name(name) = *self.form { Some(name) } else { None }
    }
}
