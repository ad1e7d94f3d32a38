using System.Collections.Immutable;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Diagnostics;
using Microsoft.CodeAnalysis.Operations;

namespace Tickstone.Generator
{
    /// <summary>
    /// Finds assignments that a world would not notice. It is an analyzer, and no part of the generator, because the calls
    /// in method bodies only bind once the components have their generated interfaces.
    /// </summary>
    [DiagnosticAnalyzer(LanguageNames.CSharp)]
    public sealed class WriteAnalyzer : DiagnosticAnalyzer
    {
        /// <inheritdoc/>
        public override ImmutableArray<DiagnosticDescriptor> SupportedDiagnostics => ImmutableArray.Create(Problems.UnseenWrite, Problems.ReplacedObject);

        /// <inheritdoc/>
        public override void Initialize(AnalysisContext context)
        {
            context.ConfigureGeneratedCodeAnalysis(GeneratedCodeAnalysisFlags.None);
            context.EnableConcurrentExecution();
            context.RegisterOperationAction(
                Check, OperationKind.SimpleAssignment, OperationKind.CompoundAssignment, OperationKind.CoalesceAssignment, OperationKind.DeconstructionAssignment,
                OperationKind.Increment, OperationKind.Decrement, OperationKind.Argument);
        }

        private static void Check(OperationAnalysisContext context) => Check(context, context.Operation switch
        {
            IAssignmentOperation assignment => assignment.Target,
            IIncrementOrDecrementOperation step => step.Target,
            IArgumentOperation { Parameter: { RefKind: RefKind.Ref or RefKind.Out } } argument => argument.Value,
            _ => null,
        });

        private static void Check(OperationAnalysisContext context, IOperation? target)
        {
            if (target is ITupleOperation tuple)
            {
                foreach (IOperation element in tuple.Elements)
                {
                    Check(context, element);
                }
            }
            else if (target is { Type: { IsReferenceType: true } type } && AccessorOf(target)?.ContainingType.RuntimeName() != null && ComponentFacts.Of(type) != null)
            {
                context.ReportDiagnostic(Diagnostic.Create(Problems.ReplacedObject, target.Syntax.GetLocation(), type.Name));
            }
            else if (RootOf(target) is IParameterSymbol parameter && IsReadBySystem(parameter))
            {
                context.ReportDiagnostic(Diagnostic.Create(Problems.UnseenWrite, target!.Syntax.GetLocation(), parameter.Name, parameter.Type.IsReferenceType
                    ? "is 'in', so this write does not count as a change, and may race with other systems. Remove 'in'."
                    : "is only read, so this write is lost or does not count as a change. Make it 'ref', or copy it to a local."));
            }
        }

        private static ISymbol? AccessorOf(IOperation target) => target switch
        {
            IInvocationOperation call => call.TargetMethod,
            IPropertyReferenceOperation { Property: { ReturnsByRef: true } property } => property,
            _ => null,
        };

        /// <summary>The parameter that the target is a part of. What lies behind a transient member is not the world's concern.</summary>
        private static IParameterSymbol? RootOf(IOperation? target) => target switch
        {
            IParameterReferenceOperation reference => reference.Parameter,
            IMemberReferenceOperation member when member.Member.Attribute("Transient") == null => RootOf(member.Instance),
            IArrayElementReferenceOperation element => RootOf(element.ArrayReference),
            _ => null,
        };

        private static bool IsReadBySystem(IParameterSymbol parameter) =>
            parameter.ContainingSymbol is IMethodSymbol { Name: "Each" or "Run" or "Finish" } method && !SystemMethod.Writes(parameter)
            && (method.ContainingType.Attribute("EcsSystem") ?? method.ContainingType.Attribute("ServiceSystem")) != null && ComponentFacts.Of(parameter.Type) != null;
    }
}
