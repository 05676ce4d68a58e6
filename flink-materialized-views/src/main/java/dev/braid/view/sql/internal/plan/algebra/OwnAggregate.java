package dev.braid.view.sql.internal.plan.algebra;

import dev.braid.connect.spi.ColumnType;
import dev.braid.connect.spi.ColumnType.Kind;
import dev.braid.view.sql.internal.code.SqlTypes;
import dev.braid.view.sql.internal.code.Unsupported;
import dev.braid.view.sql.internal.plan.model.Op;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlAggFunction;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCallBinding;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlOperatorBinding;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;
import org.apache.calcite.util.Optionality;

/** An aggregate that Calcite only carries. Its name holds its constants, since Calcite tells calls apart by name. */
public final class OwnAggregate extends SqlAggFunction {
    public final Op.Function function;
    public final Op.Options options;

    public OwnAggregate(Op.Function function, Op.Options options) {
        super(
                function + (options.count() > 0 ? "$" + options.count() : "") + (options.keepsNulls() ? "$NULLS" : ""),
                null,
                SqlKind.OTHER_FUNCTION,
                call -> SqlTypes.toCalcite(resultType(function, options, call)),
                null,
                OperandTypes.VARIADIC,
                SqlFunctionCategory.SYSTEM,
                false,
                false,
                Optionality.FORBIDDEN);
        this.function = function;
        this.options = options;
    }

    /** No operator table has it, so it is not looked up. */
    @Override
    public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
        call.getOperandList().forEach(operand -> validator.deriveType(scope, operand));
        return validateOperands(validator, scope, call);
    }

    private static ColumnType resultType(Op.Function function, Op.Options options, SqlOperatorBinding call) {
        List<ColumnType> types =
                call.collectOperandTypes().stream().map(SqlTypes::held).toList();
        return switch (function) {
            case WINDOWSTART, WINDOWEND -> ColumnType.of(Kind.BIGINT);
            case EARLIEST_BY_OFFSET, LATEST_BY_OFFSET ->
                options.count() == 0 ? types.get(0) : ColumnType.array(types.get(0));
            case COLLECT_LIST, COLLECT_SET, TOPK, TOPKDISTINCT ->
                ColumnType.array(types.size() == 1 ? types.get(0) : ranked(types));
            case HISTOGRAM -> {
                require(!types.get(0).kind().isNested(), function + " counts single values", call);
                yield ColumnType.map(types.get(0), ColumnType.of(Kind.BIGINT));
            }
            default -> {
                require(
                        call.collectOperandTypes().stream().allMatch(SqlTypeUtil::isNumeric),
                        function + " takes numbers",
                        call);
                yield ColumnType.of(Kind.DOUBLE);
            }
        };
    }

    /** TOPK's struct, whose fields ksqlDB names. */
    private static ColumnType ranked(List<ColumnType> types) {
        return ColumnType.struct(IntStream.range(0, types.size())
                .mapToObj(i -> new ColumnType.Member(i == 0 ? "sort_col" : "col" + (i - 1), types.get(i)))
                .toList());
    }

    private static void require(boolean holds, String rule, SqlOperatorBinding call) {
        if (!holds) {
            throw new Unsupported(
                    call instanceof SqlCallBinding written ? written.getCall().getParserPosition() : SqlParserPos.ZERO,
                    rule + "; CAST its argument, or choose a part of it");
        }
    }
}
