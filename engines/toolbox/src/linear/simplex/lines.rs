//! A sparse matrix, stored line after line. The lines are its rows or its columns.

#[derive(Clone)]
pub struct Lines {
    starts: Vec<usize>,
    entries: Vec<(usize, f64)>,
}

impl Default for Lines {
    fn default() -> Self {
        Self { starts: vec![0], entries: Vec::new() }
    }
}

impl Lines {
    pub fn push(&mut self, line: impl IntoIterator<Item = (usize, f64)>) {
        self.entries.extend(line);
        self.starts.push(self.entries.len());
    }

    #[inline]
    pub fn line(&self, index: usize) -> &[(usize, f64)] {
        &self.entries[self.starts[index]..self.starts[index + 1]]
    }

    pub fn line_count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn entry_count(&self) -> usize {
        self.entries.len()
    }

    pub fn renumber(&mut self, new_index: &[usize]) {
        self.entries.iter_mut().for_each(|entry| entry.0 = new_index[entry.0]);
    }

    /// The transpose of a square matrix.
    pub fn transposed(&self) -> Self {
        let mut starts = vec![0; self.starts.len()];
        self.entries.iter().for_each(|entry| starts[entry.0] += 1);
        for index in 1..starts.len() {
            starts[index] += starts[index - 1];
        }
        let mut entries = vec![(0, 0.0); self.entries.len()];
        for line in (0..self.line_count()).rev() {
            for &(index, value) in self.line(line) {
                starts[index] -= 1;
                entries[starts[index]] = (line, value);
            }
        }
        Self { starts, entries }
    }
}
