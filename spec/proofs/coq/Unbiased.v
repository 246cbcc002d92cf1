(** The four risks are unbiased, for every population, loss, classifier and sample size. *)
From SU Require Export Probability.

Section Design.
  (** A population: points, each with its class, where [true] is +1. *)
  Context {X : Type} (P : distribution (X * bool)).

  Definition prior := Pr P snd.
  Definition valid := proper P /\ 0 < prior < 1 /\ prior <> 1 / 2.

  (** The random design of clause 1.5: draw two, keep them if their classes agree (or differ),
      and forget the classes. *)
  Definition relation (agree : bool) (o : (X * bool) * (X * bool)) :=
    Bool.eqb agree (Bool.eqb (snd (fst o)) (snd (snd o))).
  Definition pairs agree := image (fun o => (fst (fst o), fst (snd o))) (given (relation agree) (joint P P)).
  Definition similar := pairs true.
  Definition dissimilar := pairs false.
  Definition unlabeled := image fst P.

  (** Clause 1.3. *)
  Definition members (l : list (X * X)) := flat_map (fun p => [fst p; snd p]) l.
  Definition halves (g : X -> R) (p : X * X) := (g (fst p) + g (snd p)) / 2.

  (** Clause 3.1. *)
  Definition R_PN l f := E P (labelled_loss l f).

  Lemma members_length l : length (members l) = (2 * length l)%nat.
  Proof. induction l; simpl in *; lia. Qed.

  Lemma mean_members l g : mean (members l) g = mean l (halves g).
  Proof.
    assert (H : sum (members l) g = 2 * sum l (halves g)) by (unfold halves; induction l; simpl; lra).
    unfold mean, Rdiv; rewrite H, members_length, mult_INR, Rinv_mult; simpl; lra.
  Qed.

  Hypothesis Valid : valid.
  Let Proper : proper P := proj1 Valid.

  Lemma shares : m prior <> 0 /\ 0 < pi_S prior < 1 /\ 0 < pi_D prior.
  Proof. pose proof Valid as (_ & ? & ?); unfold m, pi_D, pi_S; repeat split; nra. Qed.

  (** The part of E g that comes from class [y]. *)
  Definition part (y : bool) (g : X -> R) := E P (fun a => if Bool.eqb y (snd a) then g (fst a) else 0).

  Lemma part_one y : part y (fun _ => 1) = if y then prior else 1 - prior.
  Proof.
    destruct y; [apply E_ext; now intros [? []] |].
    unfold part; rewrite (E_linear 1 (fun _ => 1) (-1) (fun a : X * bool => if snd a then 1 else 0)).
    - rewrite E_const by easy; unfold prior, Pr; lra.
    - intros [? []]; simpl; lra.
  Qed.

  Lemma part_linear a h b k y g :
    (forall x, g x = a * h x + b * k x) -> part y g = a * part y h + b * part y k.
  Proof. intros H; apply E_linear; intros o; rewrite H; destruct (Bool.eqb _ _); ring. Qed.

  Lemma E_related agree g h :
    E (joint P P) (fun o => if relation agree o then g (fst (fst o)) * h (fst (snd o)) else 0)
    = part true g * part agree h + part false g * part (negb agree) h.
  Proof.
    rewrite <- (Rmult_1_l (part true g * _)), <- (Rmult_1_l (part false g * _)).
    unfold part; rewrite <- !E_product.
    apply E_linear; destruct agree; intros [[? []] [? []]]; unfold relation; simpl; ring.
  Qed.

  Lemma Pr_related agree : Pr (joint P P) (relation agree) = if agree then pi_S prior else pi_D prior.
  Proof.
    pose proof (E_related agree (fun _ => 1) (fun _ => 1)) as H; cbv beta in H.
    rewrite Rmult_1_l, !part_one in H; unfold Pr; rewrite H; unfold pi_D, pi_S; destruct agree; simpl; ring.
  Qed.

  Lemma proper_pairs agree : proper (pairs agree).
  Proof.
    apply proper_image, proper_given; [now apply proper_joint |].
    rewrite Pr_related; destruct agree; apply shares.
  Qed.

  Lemma proper_unlabeled : proper unlabeled.
  Proof. now apply proper_image. Qed.

  Lemma E_unlabeled g : E unlabeled g = 1 * part true g + 1 * part false g.
  Proof. unfold unlabeled; rewrite E_image; apply E_linear; intros [? []]; simpl; ring. Qed.

  Lemma E_pairs agree g :
    E (pairs agree) (halves g) =
    if agree then (prior * part true g + (1 - prior) * part false g) / pi_S prior
    else ((1 - prior) * part true g + prior * part false g) / pi_D prior.
  Proof.
    unfold pairs; rewrite E_image, E_given, Pr_related.
    rewrite (E_linear (1 / 2) (fun o => if relation agree o then g (fst (fst o)) * 1 else 0)
                      (1 / 2) (fun o => if relation agree o then 1 * g (fst (snd o)) else 0))
      by (intros o; unfold halves; destruct (relation agree o); simpl; lra).
    rewrite (E_related agree g (fun _ => 1)), (E_related agree (fun _ => 1) g), !part_one.
    destruct agree; simpl; lra.
  Qed.

  Lemma E_members agree a g n : n <> O ->
    E (draws (pairs agree) n) (fun l => a * mean (members l) g) = a * E (pairs agree) (halves g).
  Proof.
    intros N; rewrite <- (E_mean _ (proper_pairs agree) _ n N).
    apply E_scale; intros; now rewrite mean_members.
  Qed.

  Variables (l : R -> R) (f : X -> R).
  Let right x := l (f x).
  Let wrong x := l (- f x).

  Lemma R_PN_parts : R_PN l f = 1 * part true right + 1 * part false wrong.
  Proof. apply E_linear; intros [? []]; unfold labelled_loss, right, wrong; simpl; ring. Qed.

  Local Hint Resolve proper_draws proper_pairs proper_unlabeled proper_joint : core.

  (** Writes every expectation in the four parts of [right] and [wrong]; the rest is algebra. *)
  Ltac in_parts :=
    pose proof shares as (? & [? _] & ?);
    rewrite ?E_members, ?E_mean, ?E_pairs, ?E_unlabeled, R_PN_parts by auto;
    rewrite ?(part_linear 1 right (-1) wrong _ (fun x => l (f x) - l (- f x))),
      ?(part_linear (-1) right 1 wrong _ (fun x => l (- f x) - l (f x))),
      ?(part_linear (prior / m prior) right ((prior - 1) / m prior) wrong _ (fun x => L l prior (f x))),
      ?(part_linear ((prior - 1) / m prior) right (prior / m prior) wrong _ (fun x => L l prior (- f x)))
      by (intros; unfold L, right, wrong; rewrite ?Ropp_involutive; lra);
    unfold m in *; field; lra.

  (** Clauses 3.2, 3.3. *)
  Theorem su_unbiased n_S n_U : n_S <> O -> n_U <> O ->
    E (joint (draws similar n_S) (draws unlabeled n_U))
      (fun '(s, u) => R_SU l prior f (members s) u) = R_PN l f.
  Proof.
    intros; unfold similar.
    rewrite E_independent with
      (g := fun s => pi_S prior / m prior * mean (members s) (fun x => l (f x) - l (- f x)))
      (h := fun u => mean u (fun x => L l prior (- f x))); auto; [in_parts | intros; unfold R_SU; lra].
  Qed.

  (** Clauses 3.5, 3.3. *)
  Theorem du_unbiased n_D n_U : n_D <> O -> n_U <> O ->
    E (joint (draws dissimilar n_D) (draws unlabeled n_U))
      (fun '(d, u) => R_DU l prior f (members d) u) = R_PN l f.
  Proof.
    intros; unfold dissimilar.
    rewrite E_independent with
      (g := fun d => pi_D prior / m prior * mean (members d) (fun x => l (- f x) - l (f x)))
      (h := fun u => mean u (fun x => L l prior (f x))); auto; [in_parts | intros; unfold R_DU; lra].
  Qed.

  (** Clauses 3.6, 3.3. *)
  Theorem sd_unbiased n_S n_D : n_S <> O -> n_D <> O ->
    E (joint (draws similar n_S) (draws dissimilar n_D))
      (fun '(s, d) => R_SD l prior f (members s) (members d)) = R_PN l f.
  Proof.
    intros; unfold similar, dissimilar.
    rewrite E_independent with
      (g := fun s => pi_S prior * mean (members s) (fun x => L l prior (f x)))
      (h := fun d => pi_D prior * mean (members d) (fun x => L l prior (- f x))); auto; in_parts.
  Qed.

  (** Clauses 3.7, 3.3. *)
  Theorem sdu_unbiased n_S n_D n_U : n_S <> O -> n_D <> O -> n_U <> O ->
    E (joint (joint (draws similar n_S) (draws dissimilar n_D)) (draws unlabeled n_U))
      (fun '(s, d, u) => R_SDU l prior f (members s) (members d) u) = R_PN l f.
  Proof.
    intros; set (c := mix prior (2 * n_S) (2 * n_D) n_U).
    (* c depends on the sizes alone, so it is the same for every sample. *)
    rewrite E_ext_on with (h := fun '(s, d, u) => R_mixed l prior f c (members s) (members d) u).
    2: { eapply (always_joint _ _ (fun o => length (fst o) = n_S /\ length (snd o) = n_D));
           [eapply always_joint; try apply draws_length; easy | apply draws_length |].
         intros [s d] u [Hs Hd] Hu; simpl in Hs, Hd; unfold R_SDU; now rewrite !members_length, Hs, Hd, Hu. }
    rewrite (E_linear (Rabs c)
      (fun '(s, d, u) => if at_most 0 c then R_SU l prior f (members s) u else R_DU l prior f (members d) u)
      (1 - Rabs c) (fun '(s, d, _) => R_SD l prior f (members s) (members d))) by now intros [[]].
    enough (Mix : forall a b, a = R_PN l f -> b = R_PN l f -> Rabs c * a + (1 - Rabs c) * b = R_PN l f)
      by (apply Mix; [destruct (at_most 0 c) |];
          [ rewrite <- (su_unbiased n_S n_U), !E_joint by easy; apply E_ext; intros; apply E_const
          | rewrite <- (du_unbiased n_D n_U), !E_joint by easy; apply E_const
          | rewrite <- (sd_unbiased n_S n_D), E_joint by easy; apply E_ext; intros []; apply E_const ];
          unfold similar, dissimilar; auto).
    intros ? ? -> ->; ring.
  Qed.
End Design.

(** Clause 5.1: with a group left out, the one formula gives the risk of the other two. *)
Theorem sdu_covers_the_others {X} l pi (f : X -> R) s d u :
  R_SDU l pi f s [] u = R_SU l pi f s u /\
  (d <> [] -> R_SDU l pi f [] d u = R_DU l pi f d u) /\
  (s <> [] -> d <> [] -> R_SDU l pi f s d [] = R_SD l pi f s d).
Proof.
  unfold R_SDU, R_mixed, mix; repeat split; [| destruct d | destruct s, d]; try easy;
    cbn [length Nat.eqb]; intros; by_cases; lra.
Qed.

(** The premise [valid] can be met. *)
Example some_population_is_valid : valid [(3 / 4, (0, true)); (1 / 4, (1, false))].
Proof.
  unfold valid, proper, prior, Pr, E; simpl; repeat split; try lra.
  intros o [<- | [<- | []]]; simpl; lra.
Qed.
