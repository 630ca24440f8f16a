package view

const (
	gutter = 2
	// minFlex is how narrow a table's flexible column gets before others give way.
	minFlex = 20
)

type column struct {
	title string
	right bool // aligned so
	flex  bool // cut to the room that the others leave
	spare int  // above 0, it is dropped when room is short, the highest first
	width int  // worked out; 0 if it is not shown
}

// table prints rows in columns. It asks for each row's cells twice, to
// measure and to print, and so holds none of them.
type table[T any] struct {
	p     *page
	cols  []column
	cells func(item T, into []span) []span
	row   []span
}

// newTable fits cols to the items and the page. A column with nothing in it is left out.
func newTable[T any](p *page, cols []column, items []T, cells func(T, []span) []span) *table[T] {
	t := &table[T]{p: p, cols: cols, cells: cells}
	for _, item := range items {
		t.row = cells(item, t.row[:0])
		for i, cell := range t.row {
			if cell.text != "" {
				cols[i].width = max(cols[i].width, len(cols[i].title), columns(Clean(cell.text)))
			}
		}
	}
	t.fit()
	return t
}

func (t *table[T]) fit() {
	for {
		excess, slack := -gutter-t.p.width, 0
		var flex, spare *column
		for i := range t.cols {
			c := &t.cols[i]
			if c.width == 0 {
				continue
			}
			excess += c.width + gutter
			if c.flex {
				flex, slack = c, max(c.width-minFlex, 0)
			}
			if c.spare > orZero(spare).spare {
				spare = c
			}
		}
		if excess > slack && spare != nil {
			spare.width = 0
			continue
		}
		if excess > 0 && flex != nil {
			flex.width = max(flex.width-excess, 0)
		}
		return
	}
}

func (t *table[T]) header() {
	t.row = t.row[:0]
	for _, c := range t.cols {
		t.row = append(t.row, dim.of(c.title))
	}
	t.flush()
}

func (t *table[T]) print(item T) {
	t.row = t.cells(item, t.row[:0])
	t.flush()
}

// all prints the header and every item.
func (t *table[T]) all(items []T) {
	t.header()
	for _, item := range items {
		t.print(item)
	}
}

func (t *table[T]) flush() {
	start, cursor := 0, 0
	for i, cell := range t.row {
		c := t.cols[i]
		if c.width == 0 {
			continue
		}
		room := min(c.width, t.p.width-start)
		if cell.text = cut(Clean(cell.text), room); cell.text != "" {
			at, width := start, columns(cell.text)
			if c.right {
				at += room - width
			}
			t.p.put(plain.of(spaces(at - cursor)))
			t.p.put(cell)
			cursor = at + width
		}
		start += c.width + gutter
	}
	t.p.endLine()
}
