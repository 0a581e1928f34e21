//! The game's inputs and fetchers, with every answer that is not among the samples written down.

use warband_core::{Entity, Value};
use warband_expr::{Column, Contexts, Filtered, Lane, Query, Reader, RowIndex, Source, Vocabulary, Word};

use super::answers::{Answer, AnswerLog, List, ListQuestion, plain};
use super::samples::Samples;
use super::setup::InputForm;

/// The place in the vocabulary of each input and fetcher, by the index in its address.
pub(super) struct Numbering {
    inputs: Vec<u32>,
    fetchers: Vec<u32>,
}

impl Numbering {
    pub(super) fn new(vocabulary: &Vocabulary) -> Self {
        let [inputs, fetchers] = [Word::Input, Word::Fetcher].map(|word| {
            let mut numbers = Vec::new();
            for (number, (_, signature)) in (0..).zip(vocabulary.all(word)) {
                let index = signature.address.index as usize;
                numbers.resize(numbers.len().max(index + 1), 0);
                numbers[index] = number;
            }
            numbers
        });
        Self { inputs, fetchers }
    }
}

pub(super) struct TappedSource<'a> {
    pub(super) source: &'a dyn Source,
    pub(super) numbering: &'a Numbering,
    pub(super) samples: &'a Samples,
    pub(super) log: &'a AnswerLog,
}

impl TappedSource<'_> {
    #[inline]
    fn sample(&self, index: u32) -> &super::samples::InputSample {
        &self.samples.inputs[self.numbering.inputs[index as usize] as usize]
    }

    #[inline(never)]
    fn logged(&self, index: u32, args: &[Value], value: Value) -> Value {
        self.log.add(&Answer::Input { input: self.numbering.inputs[index as usize], args: plain(args), value });
        value
    }
}

impl Source for TappedSource<'_> {
    #[inline]
    fn attribute(&self, index: u32, of: Entity, reader: &Reader<'_>) -> Value {
        let input = self.sample(index);
        let known = match input.form {
            InputForm::Column => return self.source.attribute(index, of, reader),
            InputForm::Attribute => self.samples.attribute(input, of),
            InputForm::Global | InputForm::Other => None,
        };
        known.unwrap_or_else(|| self.logged(index, &[of.into()], self.source.attribute(index, of, reader)))
    }

    fn input(&self, index: u32, args: &[Value], reader: &Reader<'_>) -> Value {
        let input = self.sample(index);
        match (input.form, args) {
            (InputForm::Global, _) => input.global(self.source, reader),
            (InputForm::Column | InputForm::Attribute, [of]) => self.attribute(index, of.id(), reader),
            _ => self.logged(index, args, self.source.input(index, args, reader)),
        }
    }

    fn fetch(&self, index: u32, query: &Query<'_>, out: &mut Contexts) -> Filtered {
        let start = out.len();
        let rejected = query.rejected().get();
        let filtered = self.source.fetch(index, query, out);
        if query.agent().is_games() {
            let list = List::new(out, start, query.rejected().get() - rejected);
            let question = ListQuestion::new(self.numbering.fetchers[index as usize], query);
            self.log.add(&Answer::List(if list.rejected == 0 { question.unfiltered() } else { question }, list));
        }
        filtered
    }

    fn column(&self, index: u32) -> Option<Column<'_>> {
        self.source.column(index).filter(|_| self.sample(index).form == InputForm::Column)
    }

    fn row_ids(&self) -> Option<&[Entity]> {
        self.source.row_ids()
    }

    fn row_index(&self) -> Option<&RowIndex> {
        self.source.row_index()
    }

    fn attributes(&self, index: u32, of: &[Entity], reader: &Reader<'_>, out: Lane<'_>) {
        let input = self.sample(index);
        let unread = |of: Entity| self.logged(index, &[of.into()], self.source.attribute(index, of, reader));
        match input.form {
            InputForm::Column => self.source.attributes(index, of, reader, out),
            InputForm::Attribute => self.samples.gather(input, of, out, &unread),
            InputForm::Global | InputForm::Other => out.fill(of.iter().copied().map(unread)),
        }
    }

    fn relations(&self, index: u32, from: &[Entity], to: &[Entity], reader: &Reader<'_>, out: Lane<'_>) {
        let Lane::Numbers(values) = out else {
            return out
                .fill(from.iter().zip(to).map(|(&from, &to)| self.input(index, &[from.into(), to.into()], reader)));
        };
        self.source.relations(index, from, to, reader, Lane::Numbers(values));
        let input = self.numbering.inputs[index as usize];
        self.log.add(&Answer::Relations { input, from: from.into(), to: to.into(), values: (&*values).into() });
    }
}
