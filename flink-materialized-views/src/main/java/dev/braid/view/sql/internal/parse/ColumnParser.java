package dev.braid.view.sql.internal.parse;

import dev.braid.view.sql.internal.Column;
import java.util.ArrayList;
import java.util.List;

/** Reads the list of columns in a declaration, with its key. */
final class ColumnParser {
    private static final int MOST_COLUMNS = 16_384;

    private final TokenCursor in;
    private final boolean stream;
    private final List<Column> columns = new ArrayList<>();
    private final List<Token> keyNames = new ArrayList<>();

    ColumnParser(TokenCursor in, boolean stream) {
        this.in = in;
        this.stream = stream;
    }

    List<Column> columns() {
        in.expect("(");
        do {
            if (in.sees("PRIMARY", "KEY")) {
                acceptKey();
                in.expect("(");
                do {
                    keyNames.add(in.name("a column's name"));
                } while (in.accept(","));
                in.expect(")");
            } else {
                column();
            }
        } while (in.accept(","));
        if (!in.accept(")")) {
            throw in.peek().unexpected(", or )");
        }
        return List.copyOf(columns);
    }

    /** The indexes of the key's columns, once the columns have been read. */
    List<Integer> key() {
        List<Integer> key = new ArrayList<>();
        for (Token name : keyNames) {
            int index = Column.indexOf(columns, name.text());
            if (index < 0 || key.contains(index)) {
                throw name.at().refuse(name.text() + (index < 0 ? " is not a column" : " is in the key twice"));
            }
            key.add(index);
        }
        return List.copyOf(key);
    }

    private void column() {
        Token name = in.name("a column's name");
        if (columns.size() == MOST_COLUMNS) {
            throw name.at().refuse("a declaration may have " + MOST_COLUMNS + " columns");
        }
        if (Column.indexOf(columns, name.text()) >= 0) {
            throw name.at().refuse("there is already a column " + name.text() + "; names match in any letter case");
        }
        columns.add(new Column(name.text(), new TypeParser(in).type()));
        while (true) {
            if (acceptKey()) {
                keyNames.add(name);
            } else if (!in.accept("NOT", "NULL") && !in.accept("NULL")) {
                return;
            }
        }
    }

    private boolean acceptKey() {
        if (in.sees(stream ? "PRIMARY" : "KEY")) {
            throw in.peek()
                    .at()
                    .refuse(stream ? "a stream has no PRIMARY KEY; write KEY, or CREATE TABLE" : "write PRIMARY KEY");
        }
        return stream ? in.accept("KEY") : in.accept("PRIMARY", "KEY");
    }
}
