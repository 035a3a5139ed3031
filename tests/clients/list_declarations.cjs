// Prints what a .d.ts file declares, one line for each member, so that an addition leaves the other lines as they are.
// Usage: node list_declarations.cjs TYPESCRIPT_FOLDER FILE

const { readFileSync } = require("node:fs");
const [typescriptFolder, path] = process.argv.slice(2);
const ts = require(typescriptFolder);

const file = ts.createSourceFile(path, readFileSync(path, "utf8"), ts.ScriptTarget.Latest, true);
const printer = ts.createPrinter({ removeComments: true });
const textOf = (node) => printer.printNode(ts.EmitHint.Unspecified, node, file).replace(/\s+/g, " ");
const hasModifier = (node, kind) => node.modifiers?.some((modifier) => modifier.kind === kind);

function listType(name, type) {
  if (type.members?.length) for (const member of type.members) listMember(name, member);
  else if (ts.isUnionTypeNode(type)) for (const option of type.types) listType(`${name} |`, option);
  else if (ts.isIntersectionTypeNode(type)) for (const part of type.types) listType(name, part);
  else if (ts.isArrayTypeNode(type)) listType(`${name}[]`, type.elementType);
  else if (ts.isParenthesizedTypeNode(type)) listType(name, type.type);
  else if (type.operator === ts.SyntaxKind.ReadonlyKeyword) listType(`${name} readonly`, type.type);
  else console.log(`${name} ${textOf(type)}`);
}

function listMember(owner, member) {
  if (!member.parameters) {
    const access = hasModifier(member, ts.SyntaxKind.ReadonlyKeyword) ? " readonly" : "";
    listType(`${owner}.${textOf(member.name)}${member.questionToken ? "?" : ""}${access}`, member.type);
    return;
  }
  const name = `${owner}.${member.name ? textOf(member.name) : "constructor"}`;
  member.parameters.forEach((parameter, i) => listType(`${name}(${i}${parameter.questionToken ? "?" : ""})`, parameter.type));
  if (member.type) listType(`${name} returns`, member.type);
}

for (const statement of file.statements) {
  if (!statement.name) continue;
  if (hasModifier(statement, ts.SyntaxKind.ExportKeyword)) console.log(`export ${statement.name.text}`);
  listType(statement.name.text, statement.type ?? statement);
}
