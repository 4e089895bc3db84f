/** The constant that the benchmark edits; it is the last thing on its line. */
export const EDITED_LINE = "  %v0 = xor i32 %id, 12";

const OPERATIONS = ["add", "xor", "mul", "sub", "or", "and"];
const LINES_PER_BRANCH = 50;

/**
 * LLVM IR of about this many lines: integer arithmetic on loaded values, with a divergent store now and then.
 * The reach is how far back an operand may lie, and so sets the pressure.
 */
export function generateKernel(lines: number, reach = 24): string {
  const body = [
    "define amdgpu_kernel void @bench(ptr addrspace(1) %data) {",
    "  %id = call i32 @llvm.amdgcn.workitem.id.x()",
    EDITED_LINE,
    "  %at = getelementptr i32, ptr addrspace(1) %data, i32 %id",
  ];
  let count = 1;
  for (; body.length < lines - 4; count++) {
    const [last, earlier] = [`%v${count - 1}`, `%v${Math.max(0, count - 2 - ((count * 7) % reach))}`];
    if (count % LINES_PER_BRANCH === 0) {
      body.push(
        `  %c${count} = icmp ult i32 ${last}, ${earlier}`,
        `  br i1 %c${count}, label %then${count}, label %next${count}`,
      );
      body.push(
        `then${count}:`,
        `  store i32 ${last}, ptr addrspace(1) %at`,
        `  br label %next${count}`,
        `next${count}:`,
      );
      body.push(`  %v${count} = load volatile i32, ptr addrspace(1) %at`);
    } else {
      body.push(`  %v${count} = ${OPERATIONS[count % OPERATIONS.length]} i32 ${last}, ${earlier}`);
    }
  }
  body.push(
    `  store i32 %v${count - 1}, ptr addrspace(1) %at`,
    "  ret void",
    "}",
    "declare i32 @llvm.amdgcn.workitem.id.x()",
  );
  return body.join("\n");
}
