package dev.braid.view.sql.internal.parse;

import dev.braid.connect.spi.ColumnType;
import dev.braid.view.server.spi.SqlLexer;
import dev.braid.view.sql.internal.Column;
import java.util.ArrayList;
import java.util.List;

/** Reads the list of columns in a declaration, with its key. */
final class ColumnParser {
    private static final int MOST_COLUMNS = 16_384;
    private static final String HEADERS = "ARRAY<STRUCT<`key` VARCHAR, `value` BYTES>>";

    private final TokenCursor in;
    private final NamedTypes types;
    private final boolean stream;
    private final List<Column> columns = new ArrayList<>();
    private final List<Token> keyNames = new ArrayList<>();

    ColumnParser(TokenCursor in, boolean stream, NamedTypes types) {
        this.in = in;
        this.types = types;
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
            if (columns.get(index).isHeader()) {
                throw name.at().refuse(name.text() + " is a header, so it cannot be in the key");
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
        TypeParser parser = new TypeParser(in, types);
        ColumnType type = parser.type();
        Token mark = in.peek();
        boolean allHeaders = in.accept("HEADERS");
        String header = !allHeaders && in.accept("HEADER") ? headerName() : null;
        if (allHeaders && !type.toString().equalsIgnoreCase(HEADERS)) {
            throw mark.at().refuse("a HEADERS column is of type " + HEADERS.replace("`", ""));
        } else if (header != null && type.kind() != ColumnType.Kind.BYTES) {
            throw mark.at().refuse("a HEADER column is of type BYTES; a query makes text of it with FROM_BYTES");
        }
        boolean required = false;
        while (true) {
            if (acceptKey()) {
                keyNames.add(name);
            } else if (in.accept("NOT", "NULL")) {
                required = true;
            } else if (!in.accept("NULL")) {
                break;
            }
        }
        columns.add(new Column(name.text(), type, new Column.Rules(required, parser.length(), allHeaders, header)));
    }

    private String headerName() {
        in.expect("(");
        Token name = in.next();
        if (name.kind() != SqlLexer.Kind.STRING) {
            throw name.unexpected("a header's name in single quotes");
        }
        in.expect(")");
        return name.text();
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
