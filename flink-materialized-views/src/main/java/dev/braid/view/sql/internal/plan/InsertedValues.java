package dev.braid.view.sql.internal.plan;

import dev.braid.connect.InputException;
import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.TimeReader;
import dev.braid.view.sql.SqlRow;
import dev.braid.view.sql.internal.Column;
import dev.braid.view.sql.internal.io.JsonRows;
import dev.braid.view.sql.internal.io.PlainValues;
import dev.braid.view.sql.internal.parse.Position;
import dev.braid.view.sql.internal.parse.Statement;
import dev.braid.view.sql.internal.parse.Token;
import dev.braid.view.sql.internal.plan.model.InsertedRow;
import dev.braid.view.sql.internal.plan.model.Node;
import dev.braid.view.sql.internal.plan.model.Op;
import dev.braid.view.sql.internal.plan.model.PlanVersion;
import dev.braid.view.sql.internal.plan.model.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Computes and checks the rows of an {@code INSERT INTO … VALUES}. */
final class InsertedValues {
    private static final ColumnType BIGINT = ColumnType.of(ColumnType.Kind.BIGINT);

    private InsertedValues() {}

    /** The statement's rows. A value is read as it would be from the relation's own input. */
    static List<InsertedRow> rows(Script script, Statement.InsertValues statement, Relation target) {
        List<Token> names = new ArrayList<>(statement.columns());
        int timePlace = target.timed() || target.isOnTopic() ? rowtime(names, target) : -1;
        if (timePlace >= 0) {
            names.remove(timePlace);
        }
        List<Integer> places = timePlace >= 0 && names.isEmpty() ? List.of() : Insertion.listed(target, names);
        JsonRows json = JsonRows.of(target);
        List<InsertedRow> rows = new ArrayList<>();
        for (List<Statement.Value> written : statement.rows()) {
            List<Statement.Value> given = new ArrayList<>(written);
            Position at = given.get(0).at();
            int wanted = places.size() + (timePlace < 0 ? 0 : 1);
            if (given.size() != wanted) {
                throw at.refuse("this row has " + given.size() + " values for " + wanted + " columns");
            }
            Long time = timePlace < 0 ? null : time(script, given.remove(timePlace));
            @Nullable Object[] values = new Object[target.columns().size()];
            for (int i = 0; i < places.size(); i++) {
                int place = places.get(i);
                ColumnType type = target.columns().get(place).type();
                values[place] = read(script, given.get(i), type, plain -> json.convert(place, plain));
            }
            SqlRow row = SqlRow.of(values);
            try {
                json.check(row);
                if (!target.stream()) {
                    json.keyOf(row);
                }
                if (json.timeColumn() >= 0) {
                    json.time(row);
                }
                rows.add(new InsertedRow(at, row, time));
            } catch (InputException e) {
                throw at.refuse("this row cannot be inserted: " + e.getMessage(), e);
            }
        }
        return rows;
    }

    private static int rowtime(List<Token> names, Relation target) {
        return Column.indexOf(target.columns(), Relation.ROWTIME) >= 0
                ? -1
                : names.stream().map(Token::upper).toList().indexOf(Relation.ROWTIME);
    }

    private static @Nullable Long time(Script script, Statement.Value value) {
        Long time = (Long) read(
                script, value, BIGINT, plain -> PlainValues.read(Relation.ROWTIME, plain, BIGINT, TimeReader.UNSTATED));
        if (time != null && time < 0) {
            throw value.at().refuse("ROWTIME cannot be before 1970");
        }
        return time;
    }

    private static @Nullable Object read(
            Script script,
            Statement.Value value,
            ColumnType type,
            Function<@Nullable Object, @Nullable Object> reader) {
        try {
            if (value.expression() == null) {
                return reader.apply(value.literal());
            }
            Relation query = new Planner(script, "VALUES", value.expression(), PlanVersion.CURRENT).select();
            List<SqlRow> rows = evaluate(Objects.requireNonNull(query.derived()).plan(), value.at());
            if (rows.size() != 1 || query.columns().size() != 1) {
                throw value.at().refuse("a value must be one constant");
            }
            ColumnType own = query.columns().get(0).type();
            requireFields(own, type, value.at());
            return reader.apply(PlainValues.plain(rows.get(0).get(0), own));
        } catch (InputException e) {
            throw value.at().refuse(String.valueOf(e.getMessage()), e);
        }
    }

    private static List<SqlRow> evaluate(Node node, Position at) {
        if (node.op() instanceof Op.Constant constant) {
            return constant.rows();
        } else if (node.op() instanceof Op.Compute compute) {
            return evaluate(node.input(), at).stream()
                    .map(compute.program()::apply)
                    .filter(Objects::nonNull)
                    .toList();
        }
        throw at.refuse("a value must be a constant; to insert what a query gives, write INSERT INTO … SELECT");
    }

    /** An input may have fields that the column lacks. Here one is a slip, and its value would be lost. */
    private static void requireFields(ColumnType given, ColumnType type, Position at) {
        if (given.kind() != type.kind() || !type.kind().isNested()) {
            return;
        }
        for (ColumnType.Member member : given.members()) {
            ColumnType.Member wanted = type.members().stream()
                    .filter(each -> each.name().equalsIgnoreCase(member.name()))
                    .findAny()
                    .orElseThrow(() -> at.refuse(type + " has no field " + member.name()));
            requireFields(member.type(), wanted.type(), at);
        }
    }
}
